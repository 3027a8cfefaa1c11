#pragma once

// The constants of the deflate format (RFC 1951) and of zlib's level 9 that decide a size.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace ncdseq::engines::gzip {

inline constexpr std::uint32_t kGzipFrameBytes = 18;
inline constexpr unsigned kMinMatch = 3;
inline constexpr unsigned kMaxMatch = 258;
inline constexpr unsigned kMaxCodeBits = 15;
inline constexpr unsigned kMaxHeaderCodeBits = 7;
inline constexpr unsigned kBlockTypeBits = 3;
/// A dynamic block's header starts with the sizes of its three trees.
inline constexpr unsigned kSizeFieldBits = 5 + 5 + 4;
/// The third tree's own lengths are listed in a fixed order: so many of them, up to that of each code length.
inline constexpr unsigned kListedThrough[] = {4, 18, 16, 14, 12, 10, 8, 6, 5, 7, 9, 11, 13, 15, 17, 19};

/// zlib drops a match of three bytes that lies further back than this.
inline constexpr unsigned kMaxShortMatchDistance = 4096;
/// In a text of at most this size, zlib's window hides nothing.
inline constexpr std::size_t kWindowBytes = 32768 - 262;
/// The gap of a match at the window's edge. zlib sees it only if nothing nearer starts with the same three bytes.
inline constexpr unsigned kEdgeGap = kWindowBytes - 1;
/// zlib looks at so many earlier places with the same three bytes...
inline constexpr unsigned kSearchLimit = 4096;
/// ...but only at so many when it tries to better a match of `kGoodMatch` or more.
inline constexpr unsigned kShortSearchLimit = 1024;
inline constexpr unsigned kGoodMatch = 32;
/// zlib ends a block at this many literals and matches.
inline constexpr unsigned kBlockTokens = 16383;

constexpr std::uint32_t file_bytes(std::uint64_t bits) { return (bits + 7) / 8 + kGzipFrameBytes; }

// The kernel numbers only the symbols that it can meet, in deflate's order: space, A to Z, the end of the block, the
// length codes, the distance codes.
inline constexpr unsigned kJoinSymbol = 0;
inline constexpr unsigned kEndSymbol = 27;
inline constexpr unsigned kNoLetter = 31;
inline constexpr unsigned kLetterSlots = 32;
inline constexpr unsigned kFirstLengthSymbol = 32;
inline constexpr unsigned kFirstDistanceSymbol = 64;
inline constexpr unsigned kSymbolSlots = 96;

constexpr unsigned letter_symbol(char letter) { return static_cast<unsigned char>(letter) % kLetterSlots; }

inline constexpr std::uint32_t kBaseSymbols =
    1U << letter_symbol('A') | 1U << letter_symbol('C') | 1U << letter_symbol('G') | 1U << letter_symbol('T');

/// Deflate's number for a symbol, within the symbol's own tree.
constexpr unsigned deflate_code(unsigned symbol) {
  if (symbol >= kFirstDistanceSymbol) return symbol - kFirstDistanceSymbol;
  if (symbol >= kFirstLengthSymbol) return 257 + symbol - kFirstLengthSymbol;
  if (symbol == kEndSymbol) return 256;
  return symbol == kJoinSymbol ? ' ' : 'A' - 1 + symbol;
}

constexpr unsigned length_symbol(unsigned length) {
  if (length == kMaxMatch) return kFirstLengthSymbol + 28;
  const unsigned excess = length - kMinMatch;
  const unsigned extra_bits = std::bit_width(excess | 7U) - 3;
  return kFirstLengthSymbol + 4 * extra_bits + (excess >> extra_bits);
}

/// The distance code of a match with `gap` bytes between its source and itself: its distance less one.
constexpr unsigned distance_code(unsigned gap) {
  const unsigned extra_bits = std::bit_width(gap | 3U) - 2;
  return 2 * extra_bits + (gap >> extra_bits);
}

template <std::size_t kSize, class T = std::uint8_t>
constexpr std::array<T, kSize> tabulate(unsigned first, unsigned (*function)(unsigned)) {
  std::array<T, kSize> table{};
  for (unsigned i = first; i < kSize; ++i) table[i] = function(i);
  return table;
}

// For scalar loops: finding a number's highest bit is slow on AMD's CPUs.
inline constexpr auto kLengthSymbols = tabulate<kMaxMatch + 1>(kMinMatch, length_symbol);
inline constexpr auto kDistanceCodes = tabulate<kWindowBytes + 1>(0, distance_code);

/// The raw bits that follow a symbol.
constexpr unsigned extra_bits(unsigned symbol) {
  const unsigned code = deflate_code(symbol);
  if (symbol >= kFirstDistanceSymbol) return code < 4 ? 0 : code / 2 - 1;
  return code < 265 || code == 285 ? 0 : (code - 261) / 4;
}

/// The length of a symbol's code in a block with the fixed trees.
constexpr unsigned fixed_code_bits(unsigned symbol) {
  if (symbol >= kFirstDistanceSymbol) return 5;
  const unsigned code = deflate_code(symbol);
  return code < 256 || code >= 280 ? 8 : 7;
}

}  // namespace ncdseq::engines::gzip
