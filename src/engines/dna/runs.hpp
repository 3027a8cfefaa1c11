#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace ncdseq::engines::dna {

/// The index of the run that holds `position`, given where each run starts.
inline std::uint32_t run_holding(std::span<const std::uint32_t> starts, std::uint32_t position) {
  // A binary search without branches, which would be mispredicted every other time.
  std::size_t first = 0;
  for (std::size_t count = starts.size(); count > 1; count -= count / 2) {
    first += starts[first + count / 2] <= position ? count / 2 : 0;
  }
  return first;
}

/// `run_holding` for many positions: a table leaves a step or none of the search.
class RunIndex {
 public:
  /// `starts` begin no later than any position asked for, close with the end, and must outlive their use.
  void assign(std::span<const std::uint32_t> starts) {
    constexpr std::size_t kSlotsPerRun = 16;
    starts_ = starts;
    shift_ = std::bit_width(starts.back() / (kSlotsPerRun * starts.size()));
    first_runs_.resize((starts.back() >> shift_) + 2);
    std::uint32_t run = 0;
    for (std::uint64_t slot = 0; slot < first_runs_.size(); ++slot) {
      while (run + 1 < starts.size() && starts[run + 1] <= slot << shift_) ++run;
      first_runs_[slot] = run;
    }
  }

  [[nodiscard]] std::uint32_t holding(std::uint32_t position) const {
    const std::uint32_t* const first = &first_runs_[position >> shift_];
    return first[0] + run_holding(starts_.subspan(first[0], first[1] - first[0] + 1), position);
  }

 private:
  std::span<const std::uint32_t> starts_;
  int shift_ = 0;
  std::vector<std::uint32_t> first_runs_;
};

}  // namespace ncdseq::engines::dna
