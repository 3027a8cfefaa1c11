#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

namespace ncdseq::engines::dna {

/// One stable pass of a radix sort, by `byte_of(item)`.
template <class T, class ByteOf>
void sort_by_byte(std::vector<T>& items, std::vector<T>& scratch, ByteOf byte_of) {
  scratch.resize(items.size());
  std::array<std::uint32_t, 256> cursors{};
  for (const T& item : items) ++cursors[byte_of(item)];
  std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), 0U);
  for (const T& item : items) scratch[cursors[byte_of(item)]++] = item;
  items.swap(scratch);
}

}  // namespace ncdseq::engines::dna
