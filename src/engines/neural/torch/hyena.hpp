#pragma once

// The forward pass: a HyenaDNA backbone, averaged over the window, under ICCTax's chained heads.

#include <ATen/core/Tensor.h>

#include <map>
#include <string>
#include <vector>

#include "ncdseq/engines/neural/shape.hpp"

namespace ncdseq::neural {

struct Hyena {
  Shape shape;
  std::map<std::string, at::Tensor> tensors;  ///< By their slots' names.

  /// Of each layer's long filter. They do not depend on the input, so one set serves many windows.
  [[nodiscard]] std::vector<at::Tensor> filter_spectra() const;

  /// One row for each window. `dropout` scales the tokens' vectors, unless it is undefined.
  [[nodiscard]] at::Tensor embed(const at::Tensor& tokens, const at::Tensor& dropout,
                                 const std::vector<at::Tensor>& spectra) const;

  /// For each head.
  [[nodiscard]] std::vector<at::Tensor> log_probabilities(const at::Tensor& embeddings) const;
};

}  // namespace ncdseq::neural
