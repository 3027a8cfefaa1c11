#include "ncdseq/sequence/bases.hpp"

#include <algorithm>
#include <array>

namespace ncdseq::sequence {
namespace {

constexpr auto kComplement = [] {
  std::array<char, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) table[byte] = static_cast<char>(byte);
  for (const std::string_view pair : {"AT", "CG", "RY", "KM", "BV", "DH"}) std::swap(table[pair[0]], table[pair[1]]);
  return table;
}();

}  // namespace

bool is_plain(std::string_view bases) {
  // No early exit, so that the loop vectorises.
  unsigned char plain = 1;
  for (const char base : bases) plain &= ((base | 2) == 'C') | (base == 'G') | (base == 'T');
  return plain != 0;
}

std::string reverse_complement(std::string_view bases) {
  std::string other(bases.size(), 'N');
  std::transform(bases.rbegin(), bases.rend(), other.begin(), [](unsigned char base) { return kComplement[base]; });
  return other;
}

}  // namespace ncdseq::sequence
