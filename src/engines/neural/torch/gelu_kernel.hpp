#pragma once

// GELU in its tanh form, in one pass. On a CPU libtorch's own takes as long as the matrix product before it.

#include <cstddef>

namespace ncdseq::neural {

void gelu_values(const float* inputs, std::size_t count, float* outputs);

/// The gradient by the inputs, from that by the outputs.
void gelu_gradients(const float* inputs, const float* by_outputs, std::size_t count, float* by_inputs);

}  // namespace ncdseq::neural
