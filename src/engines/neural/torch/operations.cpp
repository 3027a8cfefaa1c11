#include "engines/neural/torch/operations.hpp"

#include <ATen/ATen.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <array>

#include "engines/neural/torch/gelu_kernel.hpp"

namespace ncdseq::neural {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// Sequences as images one pixel high with their channels last, which libtorch convolves where they lie.
at::Tensor as_images(const at::Tensor& sequences) { return sequences.unsqueeze(1).permute({0, 3, 1, 2}); }
at::Tensor from_images(const at::Tensor& images) { return images.permute({0, 2, 3, 1}).squeeze(1); }

struct Gelu : torch::autograd::Function<Gelu> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& input) {
    context->save_for_backward({input});
    at::Tensor output = at::empty_like(input);
    gelu_values(input.data_ptr<float>(), input.numel(), output.data_ptr<float>());
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const at::Tensor input = context->get_saved_variables()[0];
    const at::Tensor by_output = gradients[0].contiguous();
    const at::Tensor by_input = at::empty_like(input);
    gelu_gradients(input.data_ptr<float>(), by_output.data_ptr<float>(), input.numel(), by_input.data_ptr<float>());
    return {by_input};
  }
};

/// libtorch's own gradient of a convolution by channel takes fifteen times as long as the convolution.
struct ShortFilter : torch::autograd::Function<ShortFilter> {
  static constexpr std::int64_t kLastLag = 2;

  /// Both ends grow.
  static at::Tensor convolve(const at::Tensor& input, const at::Tensor& taps, const at::Tensor& bias) {
    const std::int64_t channels = input.size(2);
    const std::array<std::int64_t, 2> padding{0, kLastLag};
    return from_images(at::conv2d(as_images(input), taps.view({channels, 1, 1, -1}), bias, 1, padding, 1, channels));
  }

  static at::Tensor forward(AutogradContext* context, const at::Tensor& input, const at::Tensor& taps,
                            const at::Tensor& bias) {
    context->save_for_backward({input, taps});
    return convolve(input, taps, bias).narrow(1, 0, input.size(1));
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor& error = gradients[0];
    const std::int64_t positions = error.size(1);
    std::vector<at::Tensor> by_tap;
    for (std::int64_t lag = kLastLag; lag >= 0; --lag)
      by_tap.push_back((error.slice(1, lag) * saved[0].slice(1, 0, positions - lag)).flatten(0, 1).sum(0));
    return {convolve(error, saved[1].flip(1), {}).slice(1, kLastLag), at::stack(by_tap, 1), error.flatten(0, 1).sum(0)};
  }
};

/// Long enough that nothing wraps round, and with small factors only.
std::int64_t transform_length(std::int64_t positions) {
  std::int64_t best = INT64_MAX;
  for (std::int64_t length : {2, 6, 10}) {
    while (length < 2 * positions) length *= 2;
    best = std::min(best, length);
  }
  return best;
}

at::Tensor transform(const at::Tensor& values) { return at::fft_rfft(values, transform_length(values.size(-2)), -2); }

at::Tensor transform_back(const at::Tensor& spectrum, std::int64_t positions) {
  return at::fft_irfft(spectrum, transform_length(positions), -2).narrow(-2, 0, positions);
}

/// Autograd would go back through a complex transform of twice the size.
struct LongFilter : torch::autograd::Function<LongFilter> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& input, const at::Tensor& filter) {
    const at::Tensor signal = transform(input);
    context->save_for_backward({signal, filter});
    return transform_back(signal * filter, input.size(1));
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const std::int64_t positions = gradients[0].size(1);
    const at::Tensor error = transform(gradients[0]);
    // Every frequency but the first and the last stands for its mirror image too.
    const at::Tensor by_filter = (error * saved[0].conj()).sum(0).div_(transform_length(positions));
    by_filter.slice(0, 1, -1).mul_(2);
    return {transform_back(error * saved[1].conj(), positions), by_filter};
  }
};

}  // namespace

// A system's BLAS may be the slow reference one, or too old to know the CPU. libtorch's oneDNN goes by its features.
at::Tensor affine(const at::Tensor& input, const at::Tensor& weight, const at::Tensor& bias) {
  if (!input.is_cpu() || !at::hasMKLDNN()) return at::linear(input, weight, bias);
  std::vector<std::int64_t> dimensions = input.sizes().vec();
  dimensions.back() = weight.size(0);
  const at::Tensor rows = input.reshape({-1, weight.size(1)});
  if (at::GradMode::is_enabled()) return at::mkldnn_linear(rows.to_mkldnn(), weight, bias).to_dense().view(dimensions);
  // As a convolution it needs no copy in or out, but its gradient would be slower.
  const std::array<std::int64_t, 2> zeros{0, 0};
  const std::array<std::int64_t, 2> ones{1, 1};
  const at::Tensor kernels = as_images(weight.unsqueeze(1));
  return from_images(at::mkldnn_convolution(as_images(rows.unsqueeze(0)), kernels, bias, zeros, ones, ones, 1))
      .reshape(dimensions);
}

at::Tensor tanh_gelu(const at::Tensor& input) {
  return input.is_cpu() ? Gelu::apply(input.contiguous()) : at::gelu(input, "tanh");
}

at::Tensor short_filter(const at::Tensor& input, const at::Tensor& taps, const at::Tensor& bias) {
  return ShortFilter::apply(input, taps, bias);
}

at::Tensor spectrum_of(const at::Tensor& filter) { return transform(filter); }

at::Tensor long_filter(const at::Tensor& input, const at::Tensor& spectrum) {
  return LongFilter::apply(input, spectrum);
}

}  // namespace ncdseq::neural
