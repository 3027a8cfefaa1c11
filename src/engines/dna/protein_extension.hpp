#pragma once

// Extends a hit of protein each way, without gaps, against the packed bases themselves: a table scores a residue
// against a codon, so no gene is stored or translated.

#include <algorithm>
#include <array>

#include "engines/dna/places.hpp"
#include "engines/dna/translated_queries.hpp"
#include "ncdseq/support/range.hpp"

namespace ncdseq::engines::dna {

/// A run ends with the first block of codons that leaves it so many half bits below its best.
inline constexpr int kMaxProteinDrop = 12;
inline constexpr std::int64_t kBlockCodons = kWordOfBases / 3;

struct ProteinExtension {
  std::int32_t before;  ///< In residues.
  std::int32_t after;
  std::int32_t score;  ///< In half bits.
};

namespace detail {

/// A run of steps is one number, its score less a small part for each step, so that the best is a plain maximum.
inline constexpr std::int32_t kStepsPerScore = kMaxStretchBases / 2;

/// By direction, residue, and codon as it is packed.
inline constexpr auto kCodonSteps = [] {
  std::array<std::array<std::array<std::int32_t, kCodons>, kAminoAcids + 1>, 2> steps{};
  for (int packed = 0; packed < kCodons; ++packed) {
    const int low = recoded(packed & 3);
    const int middle = recoded(packed >> 2 & 3);
    const int high = recoded(packed >> 4);
    const std::array residues{kResidueOfCodon[16 * low + 4 * middle + high],
                              kResidueOfCodon[kCodons - 1 - (16 * high + 4 * middle + low)]};
    for (int own = 0; own <= kAminoAcids; ++own) {
      for (const int reversed : {0, 1})
        steps[reversed][own][packed] = kPairScores[own][residues[reversed]] * kStepsPerScore - 1;
    }
  }
  return steps;
}();

/// The best run along the packed bases from `point`, upwards or downwards, while the query goes `stride` at a time.
template <bool kAscends>
std::int32_t best_run(const std::uint8_t* own, std::ptrdiff_t stride, const std::uint8_t* bases, std::int64_t point,
                      std::int64_t room, bool is_reversed) {
  const auto& steps = kCodonSteps[is_reversed ? 1 : 0];
  std::int32_t best = 0;
  std::int32_t run = 0;
  const auto take_block = [&](std::int64_t codons) {
    const std::uint64_t word = word_at(bases, kAscends ? point : point - 3 * kBlockCodons);
#pragma GCC unroll 9
    for (std::int64_t i = 0; i < codons; ++i, own += stride) {
      run += steps[*own][word >> 6 * (kAscends ? i : kBlockCodons - 1 - i) & (kCodons - 1)];
      best = std::max(best, run);
    }
    point += (kAscends ? 3 : -3) * kBlockCodons;
  };
  for (; run > best - kMaxProteinDrop * kStepsPerScore; room -= 3 * kBlockCodons) {
    if (room < 3 * kBlockCodons) {
      take_block(room / 3);
      break;
    }
    take_block(kBlockCodons);
  }
  return best;
}

}  // namespace detail

/// `own` lines up with the codon after `place`, which lies within the reference at `positions`. Its frame ends with
/// kResiduePadding stops.
inline ProteinExtension extend_protein(const std::uint8_t* own, const std::uint8_t* bases, Place place,
                                       Range positions) {
  using detail::kStepsPerScore;
  const bool is_reversed = place.is_reversed();
  const auto point = static_cast<std::int64_t>(place.point());
  const std::ptrdiff_t stride = is_reversed ? -1 : 1;
  const std::int32_t up =
      detail::best_run<true>(own - (is_reversed ? 1 : 0), stride, bases, point, positions.end - point, is_reversed);
  const std::int32_t down =
      detail::best_run<false>(own - (is_reversed ? 0 : 1), -stride, bases, point, point - positions.begin, is_reversed);
  const std::int32_t steps_up = -up & (kStepsPerScore - 1);
  const std::int32_t steps_down = -down & (kStepsPerScore - 1);
  return {is_reversed ? steps_up : steps_down, is_reversed ? steps_down : steps_up,
          (up + steps_up + down + steps_down) / kStepsPerScore};
}

}  // namespace ncdseq::engines::dna
