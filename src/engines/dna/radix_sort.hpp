#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <vector>

namespace ncdseq::engines::dna {

/// A stable sort by `key_of(item)`, which is below `limit`.
template <class T, class KeyOf>
void radix_sort(std::vector<T>& items, std::vector<T>& scratch, std::uint32_t limit, KeyOf key_of) {
  // A pass writes in as many places as a digit has values, and they must all stay in the cache.
  constexpr int kMaxDigitBits = 11;
  const int bits = std::bit_width(limit | 1);
  const int passes = (bits + kMaxDigitBits - 1) / kMaxDigitBits;
  const int digit_bits = (bits + passes - 1) / passes;
  scratch.resize(items.size());
  for (int shift = 0; shift < bits; shift += digit_bits) {
    const auto digit_of = [&](const T& item) { return (key_of(item) >> shift) & ((1U << digit_bits) - 1); };
    std::array<std::uint32_t, 1 << kMaxDigitBits> cursors{};
    for (const T& item : items) ++cursors[digit_of(item)];
    std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), 0U);
    for (const T& item : items) scratch[cursors[digit_of(item)]++] = item;
    items.swap(scratch);
  }
}

}  // namespace ncdseq::engines::dna
