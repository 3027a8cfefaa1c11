#pragma once

// The index has no bases or proteins of its own. It points into the database's packed bases.

#include <bit>
#include <cstdint>
#include <cstring>

namespace ncdseq::engines::dna {

/// A point between two of the packed bases, and a direction from it.
class Place {
 public:
  Place() = default;
  explicit Place(std::uint64_t code) : code_(code) {}
  Place(std::uint64_t point, bool is_reversed) : code_(2 * point + (is_reversed ? 1 : 0)) {}

  [[nodiscard]] std::uint64_t code() const { return code_; }
  [[nodiscard]] std::uint64_t point() const { return code_ / 2; }
  [[nodiscard]] bool is_reversed() const { return code_ % 2 != 0; }
  /// So many bases on in its own direction.
  [[nodiscard]] Place after(std::int64_t bases) const { return Place(code_ + 2 * (is_reversed() ? -bases : bases)); }
  bool operator==(const Place&) const = default;

 private:
  std::uint64_t code_ = 0;
};

/// The packed bases have G and T the other way round. This turns either code into the other.
constexpr std::uint8_t recoded(std::uint8_t base) { return (base ^ (base >> 1)) & 3; }

/// GCC takes a function that only prefetches for one without effects, and drops its calls. The empty statement is one.
inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

/// `word_at` gives at least so many bases.
inline constexpr std::int64_t kWordOfBases = 28;

/// The packed bases from `first`, the first lowest. It reads eight bytes.
inline std::uint64_t word_at(const std::uint8_t* packed, std::int64_t first) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t word = 0;
  std::memcpy(&word, packed + (first >> 2), sizeof word);
  return word >> (2 * (first & 3));
}

}  // namespace ncdseq::engines::dna
