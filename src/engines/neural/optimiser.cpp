#include "ncdseq/engines/neural/optimiser.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace ncdseq::neural {
namespace {

constexpr double kMeanMemory = 0.9;
constexpr double kSquareMemory = 0.999;
constexpr float kLeastRoot = 1e-8F;
// A level whose loss reaches 0, such as one with a single class, would raise its weight without end.
constexpr float kMostLogLevelWeight = 3;
constexpr float kCentreRate = 0.5;

std::size_t first_value(const Shape& shape, std::span<const std::int64_t> classes, std::size_t cell) {
  return (shape.classes_of(cell % shape.heads.size()).begin + classes[cell]) * shape.sizes.width;
}

double rate_share(double progress) {
  constexpr double kWarmUp = 0.01;
  constexpr double kLeast = 0.1;
  if (progress < kWarmUp) return std::lerp(kLeast, 1.0, progress / kWarmUp);
  const double decayed = std::min(1.0, (progress - kWarmUp) / (1 - kWarmUp));
  return std::lerp(kLeast, 1.0, (1 + std::cos(std::numbers::pi * decayed)) / 2);
}

}  // namespace

void Optimiser::step(const std::vector<Slot>& slots, std::span<const float> gradient, std::size_t windows,
                     const Rates& rates, double progress, Weights& weights) {
  means.resize(weights.size());
  squares.resize(weights.size());
  const auto count = static_cast<double>(++steps);
  const double length = std::sqrt(std::transform_reduce(gradient.begin(), gradient.end(), 0.0, std::plus(),
                                                        [](double value) { return value * value; }));
  const auto scale = static_cast<float>(1 / std::max(length, static_cast<double>(windows)));
  const auto unbias = static_cast<float>(1 / (1 - std::pow(kSquareMemory, count)));
  for (const Slot& slot : slots) {
    if (!slot.is_trained()) continue;
    const double rate = rates.learning * rate_share(progress) * (slot.makes_filter() ? rates.filter_factor : 1);
    const auto stride = static_cast<float>(rate / (1 - std::pow(kMeanMemory, count)));
    const bool decays =
        slot.role == Role::kMatrix || slot.role == Role::kOutputMatrix || slot.role == Role::kHeadMatrix;
    const auto kept = static_cast<float>(decays ? 1 - rate * rates.decay : 1);
    const float least = slot.role == Role::kLevelWeight ? -kMostLogLevelWeight : -INFINITY;
    for (std::size_t i = slot.values.begin; i < slot.values.end; ++i) {
      const float slope = scale * gradient[i];
      means[i] += static_cast<float>(1 - kMeanMemory) * (slope - means[i]);
      squares[i] += static_cast<float>(1 - kSquareMemory) * (slope * slope - squares[i]);
      weights[i] =
          std::max(kept * weights[i] - stride * means[i] / (std::sqrt(unbias * squares[i]) + kLeastRoot), least);
    }
  }
}

std::vector<float> Centres::of(const Shape& shape, std::span<const std::int64_t> classes) const {
  std::vector<float> centres;
  for (std::size_t cell = 0; cell < classes.size(); ++cell)
    std::copy_n(values.begin() + first_value(shape, classes, cell), shape.sizes.width, std::back_inserter(centres));
  return centres;
}

void Centres::move_towards(const Shape& shape, std::span<const std::int64_t> classes,
                           std::span<const float> embeddings) {
  const std::size_t width = shape.sizes.width;
  const std::vector<float> before = of(shape, classes);
  std::map<std::size_t, float> members;
  for (std::size_t cell = 0; cell < classes.size(); ++cell) ++members[first_value(shape, classes, cell)];
  for (std::size_t cell = 0; cell < classes.size(); ++cell) {
    const std::size_t first = first_value(shape, classes, cell);
    const float rate = kCentreRate / (1 + members[first]);
    const std::size_t window = cell / shape.heads.size();
    for (std::size_t i = 0; i < width; ++i)
      values[first + i] -= rate * (before[cell * width + i] - embeddings[window * width + i]);
  }
}

}  // namespace ncdseq::neural
