#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "engines/dna/alphabet.hpp"
#include "engines/dna/places.hpp"

namespace ncdseq::engines::dna {

/// How far each diagonal has been extended, so that the many seeds of one copy extend it once. It may forget, which
/// costs time and finds the copy twice. What it forgets depends only on the calls since `reset`.
class ExtendedDiagonals {
 public:
  void reset(std::size_t diagonals) {
    mask_ = std::bit_ceil(std::clamp<std::size_t>(diagonals, 256, 1 << 16)) - 1;
    slots_.resize(std::max(slots_.size(), mask_ + 1));
    ++round_;
  }

  /// A diagonal goes by the place that position 0 lines up with.
  [[nodiscard]] bool covers(Place diagonal, std::uint32_t position) const {
    const Slot& slot = slots_[slot_of(diagonal)];
    return slot.diagonal == diagonal && slot.round == round_ && position < slot.reach;
  }
  void note(Place diagonal, std::uint32_t reach) { slots_[slot_of(diagonal)] = {round_, diagonal, reach}; }

 private:
  struct Slot {
    std::uint64_t round;
    Place diagonal;
    std::uint32_t reach;
  };
  [[nodiscard]] std::size_t slot_of(Place diagonal) const { return diagonal.code() * kHashMultiplier >> 40 & mask_; }

  std::vector<Slot> slots_;
  std::size_t mask_ = 0;
  std::uint64_t round_ = 0;
};

}  // namespace ncdseq::engines::dna
