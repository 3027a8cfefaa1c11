#include "ncdseq/sequence/bases.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ncdseq/support/hash.hpp"
#include "sequence/all_bytes.hpp"

namespace ncdseq::sequence {
namespace {

constexpr auto kComplement = [] {
  std::array<char, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) table[byte] = static_cast<char>(byte);
  for (const std::string_view pair : {"AT", "CG", "RY", "KM", "BV", "DH"}) std::swap(table[pair[0]], table[pair[1]]);
  return table;
}();

void write_reverse_complement(std::string_view bases, char* out) {
  std::transform(bases.rbegin(), bases.rend(), out, [](unsigned char base) { return kComplement[base]; });
}

/// In parts, so that a chromosome is not held twice.
std::uint64_t hash_of_other_strand(std::string_view bases) {
  constexpr std::size_t kPartBases = 1 << 16;
  if (bases.size() <= kPartBases) return hash_bytes(reverse_complement(bases));
  RunningHash hash;
  for (std::size_t size = 0; !bases.empty(); bases.remove_suffix(size)) {
    size = std::min(kPartBases, bases.size());
    hash.add(reverse_complement(bases.substr(bases.size() - size)));
  }
  return hash.finish();
}

}  // namespace

bool is_plain(std::string_view bases) {
  return all_bytes(bases, [](auto base) { return ((base | 2) == 'C') | (base == 'G') | (base == 'T'); });
}

bool is_informative(std::string_view mate, std::string_view piece) {
  constexpr std::size_t kShortestCalled = 10;
  return mate.size() >= kShortestCalled && piece.find_first_not_of('N') != std::string_view::npos;
}

std::string reverse_complement(std::string_view bases) {
  std::string other(bases.size(), 'N');
  write_reverse_complement(bases, other.data());
  return other;
}

std::uint64_t strand_neutral_hash(std::string_view bases) {
  std::array<char, 512> other;  // A read needs no allocation.
  if (bases.size() > other.size()) return hash_bytes(bases) + hash_of_other_strand(bases);
  write_reverse_complement(bases, other.data());
  return hash_bytes(bases) + hash_bytes({other.data(), bases.size()});
}

// Jumps from one error to the next, since most bases have none.
std::string with_errors(std::string_view bases, double substitution_rate, double indel_rate, Random& random) {
  constexpr std::string_view kBases = "ACGT";
  const double rate = substitution_rate + indel_rate;
  std::string read;
  while (rate > 0) {
    const double clean = std::log(1 - random.unit()) / std::log1p(-rate);
    if (clean >= static_cast<double>(bases.size())) break;
    const auto place = static_cast<std::size_t>(clean);
    read += bases.substr(0, place);
    if (random.unit() * rate < substitution_rate) {
      read += kBases[(kBases.find(bases[place]) + 1 + random.below(3)) % 4];
    } else if (random.below(2) == 0) {
      read += {kBases[random.below(4)], bases[place]};
    }
    bases.remove_prefix(place + 1);
  }
  return read += bases;
}

}  // namespace ncdseq::sequence
