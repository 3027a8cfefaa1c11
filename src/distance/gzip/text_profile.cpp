#include "distance/gzip/text_profile.hpp"

#include <algorithm>
#include <array>

namespace ncdseq::distance::gzip {
namespace {

// Capitals never collide in zlib's hash. Three bits tell A, C, G, T and N apart; other letters share their counters,
// which errs on the safe side.
unsigned count_busiest_triple(std::string_view text) {
  std::array<std::uint16_t, 512> counts{};
  unsigned triple = 0;
  for (const char letter : text) {
    triple = (triple << 3 | (letter & 7)) % counts.size();
    ++counts[triple];
  }
  return *std::max_element(counts.begin(), counts.end());
}

}  // namespace

TextProfile TextProfile::of(std::string_view text) {
  TextProfile profile{.bytes = text.size()};
  if (text.size() > kWindowBytes) return profile;

  // Nearly every text is made of the four bases, and this loop vectorises.
  std::uint8_t has_others = 0;
  for (const char letter : text) has_others |= (letter != 'A') & (letter != 'C') & (letter != 'G') & (letter != 'T');
  for (const char letter : has_others != 0 ? text : "ACGT") {
    profile.only_capitals &= letter >= 'A' && letter <= 'Z';
    profile.letters |= 1U << letter_symbol(letter);
  }
  const bool is_short = text.size() < kShortSearchLimit / 3;
  profile.busiest_triple = is_short ? text.size() : count_busiest_triple(text);
  return profile;
}

}  // namespace ncdseq::distance::gzip
