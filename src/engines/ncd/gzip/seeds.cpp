#include "engines/ncd/gzip/seeds.hpp"

#include <algorithm>

namespace ncdseq::engines::gzip {
namespace {

// The bucket of a text whose first `bases` bases are followed by another letter, or by nothing.
std::uint32_t other_letter_bucket(std::string_view text, unsigned bases) {
  const std::size_t shortest_match = std::max(bases + 1, kMinMatch);
  if (text.size() < shortest_match) return kNoBucket;
  std::uint32_t hash = 0;
  for (const char letter : text.substr(0, shortest_match)) hash = (hash + letter) * 0x9E3779B1U;
  return 1 + (hash >> 16) % kOtherLetterBuckets;
}

}  // namespace

void find_seeds(std::string_view text, unsigned word_bases, Seed* seeds) {
  const unsigned bucket_mask = (4U << 2 * word_bases) - 1;
  unsigned packed = 0;
  unsigned bases = 0;
  seeds[text.size()] = {};
  for (std::size_t position = text.size(); position-- > 0;) {
    const char letter = text[position];
    seeds[position + 1].follow(letter_symbol(letter));
    packed = packed << 2 | (letter >> 1 & 3);
    bases = is_base(letter_symbol(letter)) ? bases + 1 : 0;
    Seed& seed = seeds[position];
    if (bases > word_bases) [[likely]] {
      seed.bucket = 1 + kOtherLetterBuckets + (packed & bucket_mask);
      seed.word = word_prefix(packed, word_bases);
    } else {
      seed.bucket = other_letter_bucket(text.substr(position), bases);
      seed.word = word_prefix(packed, bases);
    }
  }
  seeds[0].follow(kJoinSymbol);
}

}  // namespace ncdseq::engines::gzip
