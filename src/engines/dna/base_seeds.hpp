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

/// `seed_bases` is even, and from 16 to 24.
template <class Visit>
void for_each_base_seed(std::span<const std::uint8_t> bases, int seed_bases, Visit visit) {
  constexpr std::size_t kRunBases = 256;
  const std::size_t half = seed_bases / 2;
  std::array<std::uint8_t, kRunBases> flags;
  for (std::size_t first = 0; first + seed_bases <= bases.size(); first += kRunBases) {
    const std::size_t count = std::min(kRunBases, bases.size() - seed_bases + 1 - first);
    // The low bit of a base is set for a pyrimidine. On the other strand the pattern is three purines and a pyrimidine.
    const std::uint8_t* const centres = &bases[first + half - 2];
    flags.fill(0);
    for (std::size_t i = 0; i < count; ++i)
      flags[i] = ~centres[i] & ~(centres[i + 1] ^ centres[i + 2]) & centres[i + 3] & 1;
    for_each_flag(std::span(flags).first((count + 63) / 64 * 64), [&](std::size_t i) {
      const std::uint8_t* const letters = &bases[first + i];
      const std::array eights{eight_at(letters), eight_at(letters + 8), eight_at(letters + seed_bases - 8)};
      if (((eights[0] | eights[1] | eights[2]) & kUnknownBase * 0x0101010101010101) != 0) return;
      const std::uint64_t forward = pack_eight(eights[0]) | std::uint64_t{pack_eight(eights[1])} << 16 |
                                    std::uint64_t{pack_eight(eights[2])} << 2 * (seed_bases - 8);
      const std::uint64_t reversed = ~letters[half] & 1;
      const std::uint64_t word = std::array{forward, other_strand_of(forward, seed_bases)}[reversed];
      const std::uint64_t hash = word * kHashMultiplier;
      visit(BaseSeed{{first + i + half, reversed != 0},
                     static_cast<std::uint32_t>(hash >> (64 - kKeyBits)) | 1,
                     static_cast<std::uint8_t>(hash >> (64 - kKeyBits - 7)),
                     (word >> 2 * (half - 3) & 1) != 0});
    });
  }
}

}  // namespace ncdseq::engines::dna
