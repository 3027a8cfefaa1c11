#pragma once

// A match as one integer, its length above the complement of its gap (its distance less one). The match that zlib
// prefers, the longest and then the nearest, has the greatest key, so choosing between matches is one maximum.

#include <cstdint>

#include "engines/ncd/gzip/deflate_format.hpp"

namespace ncdseq::engines::gzip {

/// Room after an array that the search for matches reads a whole vector at a time.
inline constexpr std::size_t kOverread = 64;

using MatchKey = std::int32_t;

inline constexpr int kGapBits = 16;
inline constexpr MatchKey kOneByte = 1 << kGapBits;

constexpr MatchKey match_key(unsigned length, unsigned gap) {
  return static_cast<MatchKey>(length << kGapBits | (~gap & (kOneByte - 1)));
}
constexpr unsigned match_length(MatchKey key) { return key >> kGapBits; }
constexpr unsigned match_gap(MatchKey key) { return ~key & (kOneByte - 1); }

/// zlib takes no match with a lower key.
inline constexpr MatchKey kLeastUsableKey = match_key(kMinMatch, kMaxShortMatchDistance - 1);

/// A match within a text, if zlib would use it.
struct OwnMatch {
  static OwnMatch of(MatchKey key) {
    const MatchKey usable = key >= kLeastUsableKey ? key : match_key(0, 0);
    return {static_cast<std::uint16_t>(match_length(usable)),
            static_cast<std::uint8_t>(~kDistanceCodes[match_gap(usable)])};
  }

  std::uint16_t length = 0;
  /// The complement of its distance code, which is all that a size takes from the distance. Its highest bit is set.
  std::uint8_t nearness = 0xFF;
};

}  // namespace ncdseq::engines::gzip
