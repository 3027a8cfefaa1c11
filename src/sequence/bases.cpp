#include "ncdseq/sequence/bases.hpp"

#include <algorithm>
#include <array>

#include "sequence/all_bytes.hpp"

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
  return all_bytes(bases, [](auto base) { return ((base | 2) == 'C') | (base == 'G') | (base == 'T'); });
}

std::string reverse_complement(std::string_view bases) {
  std::string other(bases.size(), 'N');
  std::transform(bases.rbegin(), bases.rend(), other.begin(), [](unsigned char base) { return kComplement[base]; });
  return other;
}

}  // namespace ncdseq::sequence
