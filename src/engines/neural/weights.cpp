#include "ncdseq/engines/neural/weights.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "ncdseq/support/error.hpp"
#include "ncdseq/support/hash.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::neural {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

class Initialiser {
 public:
  Initialiser(const Sizes& sizes, std::uint64_t seed) : sizes_(sizes), random_(seed) {}

  double value(const Slot& slot, std::size_t index) {
    // HyenaDNA's 0.02 is for a width of 256. A narrower network needs more for its products to start as large.
    const double deviation = 0.02 * std::sqrt(256.0 / sizes_.width);
    if (slot.columns > 1) fan_in_ = static_cast<double>(slot.columns);  // A bias follows its matrix.
    switch (slot.role) {
      using enum Role;
      case kMatrix:
        return deviation * normal();
      case kOutputMatrix:
        return deviation * normal() / std::sqrt(2.0 * sizes_.layers);
      case kFilterMatrix:
        return 0.02 * normal();
      case kSkip:
        return normal();
      case kGain:
        return 1;
      case kFrequency:
        return 10;
      case kShortFilter:
      case kHeadMatrix:
      case kHeadBias:
        return (2 * random_.unit() - 1) / std::sqrt(fan_in_);
      case kFilterInput:
        return filter_input(index / slot.columns)[index % slot.columns];
      case kFilterClock:
        return filter_input(index)[0];
      case kFilterDecay:
        return std::lerp(std::log(0.01) / 1.5, std::log(0.01) / 0.3, static_cast<double>(index) / (sizes_.width - 1));
      case kFilterBias:
      case kBias:
      case kLevelWeight:
        break;
    }
    return 0;
  }

 private:
  double normal() {
    const double radius = std::sqrt(-2 * std::log1p(-random_.unit()));
    return radius * std::cos(kTurn * random_.unit());
  }

  [[nodiscard]] std::array<double, 5> filter_input(std::size_t lag) const {
    const double angle = kTurn * static_cast<double>(lag) / sizes_.filter_period;
    return {static_cast<double>(lag) / (sizes_.filter_span - 1), std::cos(1e-4 * angle), std::cos(angle),
            -std::sin(1e-4 * angle), -std::sin(angle)};
  }

  const Sizes& sizes_;
  Random random_;
  double fan_in_ = 1;
};

/// Checkpoints add dimensions of one, for broadcasting.
std::vector<std::size_t> squeezed(std::vector<std::size_t> dimensions) {
  std::erase(dimensions, 1);
  return dimensions;
}

}  // namespace

Weights initial_weights(const Shape& shape, std::uint64_t seed) {
  const auto slots = slots_of(shape);
  if (slots.back().values.end > kMaxWeights) {
    refuse("the model would have {} weights, over the limit of {}: make it smaller, or give it fewer classes",
           with_commas(slots.back().values.end), with_commas(kMaxWeights));
  }
  Weights weights;
  Initialiser initialiser(shape.sizes, seed);
  for (const Slot& slot : slots) {
    for (std::size_t i = 0; i < slot.values.size(); ++i)
      weights.push_back(static_cast<float>(initialiser.value(slot, i)));
  }
  return weights;
}

Tensors tensors_of(const Shape& shape, const Weights& weights) {
  Tensors tensors;
  for (const Slot& slot : slots_of(shape)) {
    tensors[slot.name] = {{slot.rows, slot.columns},
                          {weights.begin() + slot.values.begin, weights.begin() + slot.values.end}};
  }
  return tensors;
}

void take_tensor(const Tensors& tensors, const Slot& slot, const std::string& file, Weights& weights) {
  const auto found = tensors.find(slot.name);
  if (found == tensors.end()) refuse("{}: the tensor {} is missing", file, slot.name);
  const auto& [dimensions, values] = found->second;
  const std::size_t rows = slot.is_by_lag() ? values.size() / slot.columns : slot.rows;
  if (squeezed(dimensions) != squeezed({rows, slot.columns})) {
    refuse("{}: the tensor {} is {}, and {} by {} is needed", file, slot.name, fmt::join(dimensions, " by "), slot.rows,
           slot.columns);
  }
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
    refuse("{}: the tensor {} holds values that are not finite", file, slot.name);
  std::copy_n(values.begin(), std::min(values.size(), slot.values.size()), weights.begin() + slot.values.begin);
}

}  // namespace ncdseq::neural
