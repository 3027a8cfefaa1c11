#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace ncdseq::engines::dna {

/// The index of the run that holds `position`, given where each run starts.
template <class Position>
std::uint32_t run_holding(std::span<const Position> starts, Position position) {
  // A binary search without branches, which would be mispredicted every other time.
  std::size_t first = 0;
  for (std::size_t count = starts.size(); count > 1; count -= count / 2) {
    first += starts[first + count / 2] <= position ? count / 2 : 0;
  }
  return first;
}

}  // namespace ncdseq::engines::dna
