#include "engines/dna/open_frames.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace ncdseq::engines::dna {

namespace {

std::vector<OpenFrame> genes_under(const Strands& strands, GeneticCode code) {
  constexpr std::size_t kMinGeneCodons = 60;
  const std::size_t length = strands[0].size();
  std::vector<OpenFrame> frames;
  find_open_frames(strands, std::clamp<std::size_t>(length / 4, 1, kMinGeneCodons), frames, code);
  std::stable_sort(frames.begin(), frames.end(), [](auto& a, auto& b) { return a.codons > b.codons; });

  std::vector<OpenFrame> genes;
  std::vector<std::uint8_t> covered(length);
  for (const OpenFrame& frame : frames) {
    const std::span span = std::span(covered).subspan(frame.forward_start(length), 3 * frame.codons);
    if (2 * std::accumulate(span.begin(), span.end(), 0U) > span.size()) continue;
    std::fill(span.begin(), span.end(), 1);
    genes.push_back(frame);
  }
  std::sort(genes.begin(), genes.end(),
            [](auto& a, auto& b) { return std::tie(a.strand, a.start) < std::tie(b.strand, b.start); });
  return genes;
}

/// The share of a reference in genes too long for chance.
double long_gene_share(std::span<const OpenFrame> genes, std::size_t length) {
  constexpr std::uint32_t kLongGeneCodons = 300;
  double bases = 0;
  for (const OpenFrame& gene : genes) bases += gene.codons >= kLongGeneCodons ? 3 * gene.codons : 0;
  return bases / static_cast<double>(length);
}

}  // namespace

void find_open_frames(const Strands& strands, std::uint32_t min_codons, std::vector<OpenFrame>& frames,
                      GeneticCode code) {
  constexpr std::size_t kRunBases = 256;
  const std::uint8_t stops_at_tga = code == GeneticCode::kStandard ? 1 : 0;
  std::array<std::uint8_t, kRunBases> is_stop;
  frames.clear();
  for (std::uint32_t strand = 0; strand < 2; ++strand) {
    const Bases& bases = strands[strand];
    std::array<std::uint32_t, 3> starts{0, 1, 2};
    const auto end_frame = [&](std::uint32_t stop) {
      const std::uint32_t start = std::exchange(starts[stop % 3], stop + 3);
      if (stop >= start + 3 * min_codons) frames.push_back({strand, start, (stop - start) / 3});
    };
    // Vector instructions find the stops, and only those take a step each.
    const std::size_t end = std::max<std::size_t>(bases.size(), 2) - 2;
    for (std::size_t first = 0; first < end; first += kRunBases) {
      const std::size_t count = std::min(kRunBases, end - first);
      const std::uint8_t* const run = &bases[first];
      is_stop.fill(0);
      for (std::size_t i = 0; i < count; ++i) {
        const auto is = [&](std::size_t offset, std::uint8_t base) -> std::uint8_t {
          return run[i + offset] == base ? 1 : 0;
        };
        is_stop[i] = (is(0, 3) & ((is(1, 0) & (is(2, 0) | is(2, 2))) | (is(1, 2) & is(2, 0) & stops_at_tga))) |
                     is(0, kUnknownBase) | is(1, kUnknownBase) | is(2, kUnknownBase);
      }
      for_each_flag(std::span(is_stop).first((count + 63) / 64 * 64), [&](std::size_t i) { end_frame(first + i); });
    }
    for (std::size_t stop = end; stop < end + 3; ++stop) end_frame(stop);
  }
}

std::vector<OpenFrame> find_genes(const Strands& strands) {
  // Long genes fill over half of a prokaryote under its own code. Where G and C are common, TGA is the only frequent
  // stop, and reading through it opens long frames by chance.
  constexpr double kFilledShare = 0.45;
  constexpr double kLeastGain = 1.4;
  constexpr std::uint32_t kMostGcPerMille = 450;
  constexpr std::size_t kLeastBases = 10'000;
  const std::size_t length = strands[0].size();
  std::vector<OpenFrame> genes = genes_under(strands, GeneticCode::kStandard);
  if (length < kLeastBases) return genes;
  const double share = long_gene_share(genes, length);
  if (share >= kFilledShare || gc_per_mille(strands[0]) > kMostGcPerMille) return genes;
  std::vector<OpenFrame> others = genes_under(strands, GeneticCode::kTgaIsTryptophan);
  return long_gene_share(others, length) > std::max(kFilledShare, kLeastGain * share) ? others : genes;
}

}  // namespace ncdseq::engines::dna
