#pragma once

// The checkpoints of ICCTax and HyenaDNA, in ncdseq's terms.

#include <optional>
#include <string>

#include "ncdseq/engines/neural/model.hpp"
#include "ncdseq/sequence/input.hpp"

namespace ncdseq::neural {

/// Weights that were trained before, under their slots' names.
struct Pretrained {
  std::string file;
  Sizes sizes;
  Tensors tensors;

  /// Overwrites the backbone, and on request the heads, of weights with the same sizes but for the window.
  void copy_to(Model& model, bool with_heads) const;
};

/// Reads ICCTax.pth or a HyenaDNA weights.ckpt. Neither says what its window is, so that is ICCTax's.
Pretrained read_published(const sequence::Source& source);

/// Makes a model of ICCTax's weights and a table of its classes, which also gives the `labels`. Without a table,
/// the classes are the published ones.
Model adopt_published(const Pretrained& published, const std::optional<sequence::Source>& classes,
                      labels::Labels& labels);

}  // namespace ncdseq::neural
