#pragma once

// The operations where libtorch's obvious call is slow on a CPU. Sequences are [window, position, channel].

#include <ATen/core/Tensor.h>

namespace ncdseq::neural {

/// Wx + b on the last dimension. `bias` may be undefined.
at::Tensor affine(const at::Tensor& input, const at::Tensor& weight, const at::Tensor& bias);

at::Tensor tanh_gelu(const at::Tensor& input);

/// A causal convolution of each channel with its own three `taps`, the oldest first.
at::Tensor short_filter(const at::Tensor& input, const at::Tensor& taps, const at::Tensor& bias);

/// Of a filter that is [lag, channel], for `long_filter`.
at::Tensor spectrum_of(const at::Tensor& filter);
/// A causal convolution of each channel with a filter as long as the window.
at::Tensor long_filter(const at::Tensor& input, const at::Tensor& spectrum);

}  // namespace ncdseq::neural
