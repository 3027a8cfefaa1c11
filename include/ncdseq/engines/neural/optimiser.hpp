#pragma once

// What changes between steps: the weights, by AdamW, and the classes' centres.

#include <cstdint>
#include <span>
#include <vector>

#include "ncdseq/engines/neural/weights.hpp"

namespace ncdseq::neural {

struct Rates {
  double learning = 0.004;     ///< At its peak.
  double filter_factor = 0.1;  ///< Scales it for the network that makes the long filters.
  double decay = 0.1;
};

struct Optimiser {
  std::uint64_t steps = 0;
  std::vector<float> means;
  std::vector<float> squares;
  NCDSEQ_FIELDS(steps, means, squares)

  /// Takes one step against a gradient that is a sum over `windows`. Their mean's length is clipped at 1.
  /// As `progress` goes from 0 to 1 the rate warms up briefly, and then falls along a cosine to a tenth.
  void step(const std::vector<Slot>& slots, std::span<const float> gradient, std::size_t windows, const Rates& rates,
            double progress, Weights& weights);
};

/// The centre of each class's embeddings, which the centre loss pulls them to (Wen et al. 2016).
struct Centres {
  std::vector<float> values;
  NCDSEQ_FIELDS(values)

  Centres() = default;
  explicit Centres(const Shape& shape) : values(shape.class_count() * shape.sizes.width) {}

  /// `classes` has one for each window and head.
  [[nodiscard]] std::vector<float> of(const Shape& shape, std::span<const std::int64_t> classes) const;
  void move_towards(const Shape& shape, std::span<const std::int64_t> classes, std::span<const float> embeddings);
};

}  // namespace ncdseq::neural
