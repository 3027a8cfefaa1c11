// The Poisson bootstrap takes each query a Poisson(1) number of times. A cell of n queries then holds Poisson(n), so a
// resample costs one draw for each cell of the confusion matrix, however many queries there are.

#include "ncdseq/analysis/bootstrap.hpp"

#include <algorithm>
#include <numbers>

#include "ncdseq/analysis/scores.hpp"

namespace ncdseq::analysis {
namespace {

std::uint64_t draw_poisson(Random& random, double mean) {
  constexpr double kNearlyNormal = 50;
  if (mean > kNearlyNormal) return std::llround(std::max(0.0, mean + std::sqrt(mean) * draw_normal(random)));
  std::uint64_t count = 0;
  double chance = std::exp(-mean);
  for (double rest = random.unit(); rest > chance && chance > 0;) {
    rest -= chance;
    chance *= mean / static_cast<double>(++count);
  }
  return count;
}

Interval middle_95_percent(std::vector<double> values) {
  if (values.empty()) return {};
  std::sort(values.begin(), values.end());
  const std::size_t tail = (values.size() - 1) / 40;
  return {values[tail], values[values.size() - 1 - tail]};
}

}  // namespace

double draw_normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.unit()));
  return radius * std::cos(2 * std::numbers::pi * random.unit());
}

Intervals bootstrap_intervals(const Scorecard& card, const Bootstrap& bootstrap) {
  const auto confusion = card.confusion();
  auto resampled = confusion;
  Random random(bootstrap.seed);
  std::vector<double> accuracies;
  std::vector<double> f1s;
  for (std::size_t round = 0; round < bootstrap.resamples; ++round) {
    for (std::size_t i = 0; i < confusion.size(); ++i)
      resampled[i].queries = draw_poisson(random, confusion[i].queries);
    const Summary summary = summarise(resampled, card.names().size());
    if (summary.queries == 0) continue;
    accuracies.push_back(summary.accuracy);
    f1s.push_back(summary.macro_f1);
  }
  return {middle_95_percent(accuracies), middle_95_percent(f1s)};
}

}  // namespace ncdseq::analysis
