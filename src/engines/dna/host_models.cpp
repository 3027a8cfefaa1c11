#include "engines/dna/host_models.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "ncdseq/calls/hosts.hpp"

namespace ncdseq::engines::dna {
namespace {

constexpr std::size_t kHostWords = 1024;

struct HostWords {
  std::uint32_t gc_per_mille;
  std::array<std::uint16_t, kHostWords> coding;
  std::array<std::uint16_t, kHostWords> noncoding;
};

constexpr std::array<HostWords, kModelsPerHost * calls::kHosts.size()> kHostCounts{{
#include "engines/dna/host_words.inc"
}};

Bytes pack_host_models(ReferenceKind kind) {
  // A sample may hold a host's genome or its transcripts.
  constexpr double kNoncodingShare = 0.5;
  constexpr std::uint32_t kHostBases = 1'000'000'000;
  std::vector<ContextModel> models;
  models.reserve(kHostCounts.size());
  for (const auto& [gc, coding, noncoding] : kHostCounts) {
    models.push_back({column_of(
        {{coding.begin(), coding.end()}, {noncoding.begin(), noncoding.end()}, kHostBases, gc, kNoncodingShare},
        kind)});
  }
  return ContextModels::pack(models);
}

}  // namespace

ContextModels host_models(ReferenceKind kind) {
  static const std::array packed{pack_host_models(ReferenceKind::kGenomes), pack_host_models(ReferenceKind::kGenes)};
  return ContextModels(packed[std::to_underlying(kind)]);
}

Bases draw_host_bases(std::size_t host, std::size_t length, const Residues& protein, Random& random) {
  // Real DNA strays from its model, so each draw has its own taste in bases and in amino acids, within these factors.
  constexpr double kBaseTasteBits = 0.4;
  constexpr double kResidueTasteBits = 1.5;
  constexpr std::size_t kCodingEvery = 2;
  const HostWords& words = kHostCounts[kModelsPerHost * host + random.below(kModelsPerHost)];
  const auto& counts = !protein.empty() || random.below(kCodingEvery) == 0 ? words.coding : words.noncoding;
  std::array<double, 4> base_bits{};
  std::array<double, kAminoAcids + 1> residue_bits{};
  for (double& bits : base_bits) bits = kBaseTasteBits * (2 * random.unit() - 1);
  for (double& bits : residue_bits) bits = kResidueTasteBits * (2 * random.unit() - 1);
  std::array<double, kCodons> tastes{};
  for (int t = 0; t < kCodons; ++t)
    tastes[t] =
        std::exp2(base_bits[t / 16] + base_bits[t / 4 % 4] + base_bits[t % 4] + residue_bits[kResidueOfCodon[t]]);
  Bases bases;
  for (std::size_t word = random.below(kHostWords); bases.size() < length;) {
    word = word * kCodons % kHostWords;
    std::array<double, kCodons> sums{};
    const std::uint8_t residue = bases.size() / 3 < protein.size() ? protein[bases.size() / 3] : kStop;
    for (int t = 0; t < kCodons; ++t)
      sums[t] = residue == kStop || residue == kResidueOfCodon[t] ? tastes[t] * (counts[word + t] + 0.1) : 0;
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    word += std::ranges::upper_bound(sums, random.unit() * sums.back()) - sums.begin();
    for (const int shift : {4, 2, 0}) bases.push_back(word >> shift & 3);
  }
  bases.resize(length);
  return bases;
}

}  // namespace ncdseq::engines::dna
