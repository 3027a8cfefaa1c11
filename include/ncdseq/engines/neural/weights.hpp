#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ncdseq/engines/neural/shape.hpp"

namespace ncdseq::neural {

/// All of a model's tensors, where `slots_of` puts them.
using Weights = std::vector<float>;

/// Refuses a shape with more than `kMaxWeights`.
Weights initial_weights(const Shape& shape, std::uint64_t seed);

struct Tensor {
  std::vector<std::size_t> dimensions;
  std::vector<float> values;
};
using Tensors = std::map<std::string, Tensor>;

/// The tensors of `slots_of`, by name.
Tensors tensors_of(const Shape& shape, const Weights& weights);

/// Puts one of `tensors` in its slot, or refuses, naming the `file` that they came from. Of a table by lag, the lags
/// that both have are taken.
void take_tensor(const Tensors& tensors, const Slot& slot, const std::string& file, Weights& weights);

}  // namespace ncdseq::neural
