#pragma once

// Seeds of bases: the words that have a purine and three pyrimidines at their centre, on either strand.
//
// Choosing seeds by their bases thins the look-ups as well as the index, to one place in eight. The pattern says which
// strand a seed is on, it is evenly spread, and it is as frequent at any GC content.

#include <algorithm>
#include <array>

#include "engines/dna/alphabet.hpp"
#include "engines/dna/index/seed_table.hpp"

namespace ncdseq::engines::dna {

struct BaseSeed {
  Place centre;  ///< Within the sequence.
  std::uint32_t key;
  std::uint8_t check;
  bool is_sparse;  ///< The half of them with a pyrimidine before the pattern, which never crowd each other.
};

constexpr std::uint64_t other_strand_of(std::uint64_t word, int bases) {
  word = __builtin_bswap64(~word);
  word = (word & 0x0f0f0f0f0f0f0f0f) << 4 | (word >> 4 & 0x0f0f0f0f0f0f0f0f);
  word = (word & 0x3333333333333333) << 2 | (word >> 2 & 0x3333333333333333);
  return word >> (64 - 2 * bases);
}

/// `seed_bases` is even.
template <class Visit>
void for_each_base_seed(std::span<const std::uint8_t> bases, int seed_bases, Visit visit) {
  // The low bit of a base is set for a pyrimidine.
  constexpr std::uint64_t kLowBits = 0b01'01'01'01;
  constexpr std::uint64_t kPattern = 0b00'01'01'01;
  constexpr std::uint64_t kReversedPattern = 0b00'00'00'01;
  const int centre_shift = seed_bases - 4;
  // Seeds come at random places, so they are gathered without a branch and visited in runs.
  constexpr std::size_t kRunBases = 256;
  std::array<std::array<std::uint64_t, 2>, kRunBases> found;
  std::uint64_t recent_bases = 0;
  std::size_t first_whole_end = seed_bases;
  for (std::size_t first = 0; first < bases.size(); first += kRunBases) {
    std::size_t count = 0;
    for (std::size_t end = first + 1; end <= std::min(bases.size(), first + kRunBases); ++end) {
      recent_bases = recent_bases << 2 | (bases[end - 1] & 3);
      first_whole_end = bases[end - 1] == kUnknownBase ? end + seed_bases : first_whole_end;
      found[count] = {end, recent_bases};
      const std::uint64_t centre = recent_bases >> centre_shift & kLowBits;
      count += static_cast<int>(end >= first_whole_end) &
               (static_cast<int>(centre == kPattern) | static_cast<int>(centre == kReversedPattern));
    }
    for (const auto [end, recent] : std::span(found).first(count)) {
      const bool is_reversed = (recent >> centre_shift & kLowBits) != kPattern;
      const std::uint64_t word =
          is_reversed ? other_strand_of(recent, seed_bases) : recent & ((std::uint64_t{1} << 2 * seed_bases) - 1);
      const std::uint64_t hash = word * kHashMultiplier;
      visit(BaseSeed{{end - seed_bases / 2, is_reversed},
                     static_cast<std::uint32_t>(hash >> (64 - kKeyBits)) | 1,
                     static_cast<std::uint8_t>(hash >> (64 - kKeyBits - 7)),
                     (word >> (centre_shift + 8) & 1) != 0});
    }
  }
}

}  // namespace ncdseq::engines::dna
