#pragma once

// Where to look for the matches of a position. With words of k bases, a match of 3 to k bases is found by direct
// lookup of the position's word. Any other match, longer or holding a letter such as N, starts in the same bucket as
// its source, and is measured by comparing the texts.

#include <bit>
#include <cstdint>
#include <string_view>

#include "engines/ncd/gzip/deflate_format.hpp"

namespace ncdseq::engines::gzip {

inline constexpr unsigned kMaxWordBases = 7;
inline constexpr std::uint32_t kNoBucket = 0;
inline constexpr std::uint32_t kOtherLetterBuckets = 1024;

constexpr bool is_base(unsigned symbol) { return (kBaseSymbols >> symbol & 1) != 0; }

struct Seed {
  std::uint32_t bucket = kNoBucket;
  /// The next k bases, or as many as there are, two bits each from the lowest and under a leading one.
  std::uint16_t word = 1;
  /// The symbol of the letter before the position.
  std::uint8_t previous = kNoLetter;
  /// A bit for each base, and one that all other letters share.
  std::uint8_t previous_bit = kOtherLetterBit;
  static constexpr std::uint8_t kOtherLetterBit = 1;

  constexpr void follow(unsigned symbol) {
    previous = symbol;
    previous_bit = is_base(symbol) ? 1U << symbol % 8 : kOtherLetterBit;
  }
};

/// The word of the first `bases` bases of a word.
constexpr unsigned word_prefix(unsigned word, unsigned bases) {
  const unsigned leading_one = 1U << 2 * bases;
  return leading_one | (word & (leading_one - 1));
}

constexpr unsigned bases_in_word(unsigned word) { return std::bit_width(word) / 2; }
constexpr std::size_t word_count(unsigned word_bases) { return std::size_t{2} << 2 * word_bases; }
constexpr std::size_t bucket_count(unsigned word_bases) {
  return 1 + kOtherLetterBuckets + (std::size_t{4} << 2 * word_bases);
}

/// The k that suits texts of this size: longer words mean fewer comparisons but larger tables.
constexpr unsigned word_bases_for(std::size_t text_bytes) { return text_bytes < 400 ? 6 : kMaxWordBases; }

/// Writes the seeds of the text's positions, and one more for its end. The text is taken to follow the join.
void find_seeds(std::string_view text, unsigned word_bases, Seed* seeds);

}  // namespace ncdseq::engines::gzip
