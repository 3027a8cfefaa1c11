#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ncdseq/engines/neural/weights.hpp"
#include "ncdseq/labels/labels.hpp"

namespace ncdseq::neural {

/// A network with a head for each column of some labels.
struct Model {
  Shape shape;
  Weights weights;
  /// The taxon of each class, head by head. `labels::kNone` is `unknown`: the rare taxa, and those not known.
  std::vector<labels::TaxonId> taxa;
};

/// Gives `model` its heads and their classes: each taxon with `min_windows` or more, by the windows of each label row.
void choose_classes(const labels::Labels& labels, const std::vector<std::uint64_t>& windows_of_row,
                    std::uint64_t min_windows, Model& model);

/// For each label row and head, the class within the head; -1 where the head has none for it.
std::vector<std::int64_t> classes_of_rows(const labels::Labels& labels, const Model& model);

/// Appends a call and its confidence for each head. Down a lineage only children of the last call compete with
/// `unknown`, which is no call, and the confidence never rises.
void call_classes(const labels::Labels& labels, const Model& model, std::span<const float> probabilities,
                  std::vector<labels::TaxonId>& calls, std::vector<float>& confidences);

}  // namespace ncdseq::neural
