#include "ncdseq/engines/neural/model.hpp"

#include <algorithm>
#include <cmath>

namespace ncdseq::neural {

using labels::kNone;
using labels::TaxonId;

void choose_classes(const labels::Labels& labels, const std::vector<std::uint64_t>& windows_of_row,
                    std::uint64_t min_windows, Model& model) {
  for (std::size_t column = 0; column < labels.columns.size(); ++column) {
    std::map<TaxonId, std::uint64_t> windows;
    for (std::size_t row = 0; row < labels.row_count(); ++row) windows[labels.row(row)[column]] += windows_of_row[row];
    const std::size_t first = model.taxa.size();
    bool has_unknown = false;
    for (const auto& [taxon, count] : windows) {
      if (taxon != kNone && count >= min_windows) {
        model.taxa.push_back(taxon);
      } else {
        has_unknown |= count > 0;
      }
    }
    if (has_unknown) model.taxa.push_back(kNone);
    model.shape.heads.push_back(
        {static_cast<std::uint32_t>(model.taxa.size() - first), column > 0 && column < labels.lineage_depth});
  }
}

std::vector<std::int64_t> classes_of_rows(const labels::Labels& labels, const Model& model) {
  std::vector<std::int64_t> classes(labels.cells.size());
  for (std::size_t head = 0; head < labels.columns.size(); ++head) {
    const Range range = model.shape.classes_of(head);
    std::map<TaxonId, std::int64_t> class_of{{kNone, -1}};
    for (std::size_t i = 0; i < range.size(); ++i) class_of[model.taxa[range.begin + i]] = static_cast<std::int64_t>(i);
    for (std::size_t cell = head; cell < classes.size(); cell += labels.columns.size())
      classes[cell] = class_of[class_of.contains(labels.cells[cell]) ? labels.cells[cell] : kNone];
  }
  return classes;
}

void call_classes(const labels::Labels& labels, const Model& model, std::span<const float> probabilities,
                  std::vector<TaxonId>& calls, std::vector<float>& confidences) {
  TaxonId above = kNone;
  float ceiling = 1;
  for (std::size_t head = 0; head < model.shape.heads.size(); ++head) {
    if (head >= labels.lineage_depth) above = kNone, ceiling = 1;
    const Range classes = model.shape.classes_of(head);
    TaxonId best = kNone;
    float highest = -1;
    for (std::size_t i = classes.begin; i < classes.end; ++i) {
      const TaxonId taxon = model.taxa[i];
      if (probabilities[i] > highest && (taxon == kNone || labels.taxa[taxon].parent == above))
        best = taxon, highest = probabilities[i];
    }
    if (best != kNone) above = best, ceiling = std::min(ceiling, highest);
    calls.push_back(best);
    confidences.push_back(best != kNone ? ceiling : NAN);
  }
}

}  // namespace ncdseq::neural
