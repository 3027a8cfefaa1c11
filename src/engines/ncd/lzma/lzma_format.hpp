#pragma once

// The constants of the LZMA format and of xz's preset 6 that decide a size.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

namespace ncdseq::engines::lzma {

inline constexpr unsigned kMinMatch = 2;
inline constexpr unsigned kMaxMatch = 273;
/// A match of this length is taken without weighing others.
inline constexpr unsigned kNiceMatch = 64;
/// Chances depend on the position modulo this.
inline constexpr unsigned kPhases = 4;
/// A match may name one of so many recent gaps instead of spelling out its own.
inline constexpr unsigned kRecentGaps = 4;

/// The kinds of symbol. `kRecent` + i is a match at the recent gap i, and `kOneByte` one byte from the latest gap.
enum Kind : unsigned { kLiteral, kOneByte, kRecent, kMatch = kRecent + kRecentGaps, kKinds };

struct Symbol {
  unsigned kind;
  unsigned length = 1;
  unsigned gap = 0;  ///< Of a `kMatch`: its distance less one.
};

/// What the coder remembers of the symbols so far.
class History {
 public:
  static constexpr unsigned kStates = 12;

  [[nodiscard]] unsigned state() const { return state_; }
  [[nodiscard]] bool ends_in_literal() const { return state_ < 7; }
  /// The latest comes first.
  [[nodiscard]] unsigned gap(unsigned place) const { return gaps_ >> kGapBits * place & 0xFFFF; }

  [[nodiscard]] History after(unsigned kind, unsigned new_gap = 0) const {
    constexpr std::uint8_t kAfterLiteral[kStates] = {0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 4, 5};
    constexpr std::uint8_t kAfterOthers[2][kKinds] = {{0, 11, 11, 11, 11, 11, 10}, {0, 9, 8, 8, 8, 8, 7}};
    // The gap that is used moves to the front, and these make room for it.
    constexpr std::uint64_t kMoved[kKinds] = {0, 0, 0, 0xFFFF, 0xFFFF'FFFF, 0xFFFF'FFFF'FFFF, 0xFFFF'FFFF'FFFF};
    constexpr std::uint8_t kPlace[kKinds] = {0, 0, 0, 1, 2, 3, 0};
    const std::uint64_t moved = kMoved[kind] << kGapBits;
    History next;
    next.state_ = kind == kLiteral ? kAfterLiteral[state_] : kAfterOthers[ends_in_literal() ? 1 : 0][kind];
    next.gaps_ =
        (gaps_ & ~(moved | 0xFFFF)) | (gaps_ << kGapBits & moved) | (kind == kMatch ? new_gap : gap(kPlace[kind]));
    return next;
  }

 private:
  static constexpr unsigned kGapBits = 16;

  std::uint64_t gaps_ = 0;
  unsigned state_ = 0;
};

/// A text is followed by this many readable bytes.
inline constexpr std::size_t kOverread = sizeof(std::uint64_t);

/// The bytes that two places of a text have in common, up to `limit`.
inline unsigned common_bytes(const std::uint8_t* first, const std::uint8_t* second, unsigned limit) {
  for (unsigned length = 0; length < limit; length += kOverread) {
    std::uint64_t words[2];
    std::memcpy(&words[0], first + length, kOverread);
    std::memcpy(&words[1], second + length, kOverread);
    if (words[0] != words[1]) return std::min(limit, length + std::countr_zero(words[0] ^ words[1]) / 8);
  }
  return limit;
}

}  // namespace ncdseq::engines::lzma
