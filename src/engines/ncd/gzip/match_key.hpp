#pragma once

// A match as one integer, its length above the complement of its gap (its distance less one). The match that zlib
// prefers, the longest and then the nearest, has the greatest key, so choosing between matches is one maximum.

#include <cstdint>

#include "engines/ncd/gzip/deflate_format.hpp"

namespace ncdseq::engines::gzip {

/// Room after an array that the search for matches reads a whole vector at a time.
inline constexpr std::size_t kOverread = 64;

/// Holds any match.
using WideKey = std::int32_t;
/// Holds a short match between short texts, at twice the lanes to a vector.
using NarrowKey = std::int16_t;

template <class Key>
inline constexpr int kGapBits = sizeof(Key) == sizeof(WideKey) ? 16 : 10;
template <class Key>
inline constexpr Key kOneByte = Key{1} << kGapBits<Key>;
template <class Key>
inline constexpr Key kGapMask = kOneByte<Key> - 1;
template <class Key>
inline constexpr unsigned kLongestMatch = sizeof(Key) == sizeof(WideKey) ? kMaxMatch : 31;

template <class Key>
constexpr Key match_key(unsigned length, unsigned gap) {
  return static_cast<Key>(length << kGapBits<Key> | (~gap & kGapMask<Key>));
}

constexpr unsigned match_length(WideKey key) { return key >> kGapBits<WideKey>; }

}  // namespace ncdseq::engines::gzip
