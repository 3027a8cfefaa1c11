#include "analysis/spread.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ncdseq::analysis {
namespace {

/// The mean of min(N, mean) over the mean, where N is Poisson.
double overlap_by_chance(double mean) {
  const double mode = std::floor(mean);
  return 1 - std::exp(mode * std::log(mean) - mean - std::lgamma(mode + 1));
}

}  // namespace

void ReadSpread::add(Range bases, std::uint64_t span) {
  constexpr std::uint64_t kMarksInGenome = 64;
  constexpr std::uint64_t kLeastStep = 150;  // A short read is one mark, even on a viroid.
  const std::uint64_t count =
      std::clamp<std::uint64_t>(bases.size() / std::max(span / kMarksInGenome, kLeastStep), 1, kMarksInGenome);
  for (std::uint64_t mark = 0; mark < count; ++mark) {
    const std::uint64_t middle = bases.begin + bases.size() * (2 * mark + 1) / (2 * count);
    const auto window = static_cast<std::uint32_t>(middle % span * kWindows / span);
    if (++marks_ > kWindows) {
      ++windows_[window];
      continue;
    }
    windows_.push_back(window);
    if (marks_ < kWindows) continue;
    for (const std::uint32_t each : std::exchange(windows_, std::vector<std::uint32_t>(kWindows))) ++windows_[each];
  }
}

// The share of the marks that would stay where they are if all were spread evenly, over what chance gives.
double ReadSpread::evenness() const {
  if (marks_ == 0) return 0;
  constexpr std::uint64_t kLeastMarksInBin = 2;
  std::size_t bins = kWindows;
  while (bins > 4 && marks_ < kLeastMarksInBin * bins) bins /= 2;
  std::vector<double> counts(bins);
  for (std::size_t i = 0; i < windows_.size(); ++i) {
    if (marks_ < kWindows) {
      ++counts[windows_[i] * bins / kWindows];
    } else {
      counts[i * bins / kWindows] += windows_[i];
    }
  }
  const double mean = static_cast<double>(marks_) / static_cast<double>(bins);
  double overlap = 0;
  for (const double count : counts) overlap += std::min(count, mean);
  return overlap / static_cast<double>(marks_) / overlap_by_chance(mean);
}

// At most 32 KB, so that thousands of species fit.
Coverage::Coverage(std::uint64_t span) : cell_bases_((span >> 18) + 1), is_covered_((span - 1) / cell_bases_ + 1) {}

void Coverage::add(Range bases) {
  const auto cell_of = [&](std::uint64_t base) {
    return is_covered_.begin() + std::min<std::size_t>((base + cell_bases_ / 2) / cell_bases_, is_covered_.size());
  };
  std::fill(cell_of(bases.begin), cell_of(bases.end), true);
}

double Coverage::breadth() const {
  return static_cast<double>(std::ranges::count(is_covered_, true)) / static_cast<double>(is_covered_.size());
}

}  // namespace ncdseq::analysis
