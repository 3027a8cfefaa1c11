#include <cmath>

#include "ncdseq/results/assignments.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::results {

void write_qiime(const store::ResultReader& result, const TaxonTree& tree, double min_confidence, TextOutput& out) {
  constexpr int kDecimals = 4;
  const labels::Labels& labels = result.catalogue().labels;
  const std::size_t width = labels.columns.size();
  const std::size_t top = labels.require_column(tree.ranks()[0], "--rank");
  out.write("Feature ID\tTaxon\tConfidence\n");
  result.for_each({.hits = false}, [&](calls::Rows& rows) {
    rows.withhold_below(min_confidence);
    for (std::size_t query = 0; query < rows.size(); ++query) {
      const auto calls = std::span(rows.calls).subspan(query * width, width);
      const auto confidences = std::span(rows.confidences).subspan(query * width, width);
      const labels::TaxonId taxon = analysis::deepest_call(calls, {top, top + tree.ranks().size()});
      out.cell(analysis::feature_id(rows.ids[query]));
      if (taxon == labels::kNone) {
        // As in QIIME's own classifier, it is the confidence in having no call.
        out.write("\tUnassigned\t");
        out.number(std::isnan(confidences[top]) ? 1 : 1 - confidences[top], kDecimals);
      } else {
        const std::size_t column = labels.taxa[taxon].column;
        out.next_cell(
            join(tree.lineage_of(tree.node_of(taxon), std::span(tree.ranks()).first(column - top + 1)), "; "));
        out.write("\t");
        out.number(confidences[column], kDecimals);
      }
      out.write("\n");
    }
  });
}

}  // namespace ncdseq::results
