#include "ncdseq/analysis/call_counts.hpp"

#include <algorithm>

namespace ncdseq::analysis {

std::vector<std::uint64_t> CallCounts::clades(const labels::Labels& labels) const {
  std::vector<std::uint64_t> counts = direct;
  // A parent is numbered before its children.
  for (std::size_t taxon = counts.size(); taxon-- > 0;) {
    if (const auto parent = labels.taxa[taxon].parent; parent != labels::kNone) counts[parent] += counts[taxon];
  }
  return counts;
}

labels::TaxonId deepest_call(std::span<const labels::TaxonId> calls, Range columns) {
  for (std::size_t column = columns.end; column-- > columns.begin;) {
    if (calls[column] != labels::kNone) return calls[column];
  }
  return labels::kNone;
}

Range at_or_below(const labels::Labels& labels, std::size_t column) {
  return {column, std::max(column + 1, labels.lineage_depth)};
}

CallCounts count_calls(const Sample& sample, const Counting& counting) {
  const store::ResultReader& result = *sample.result;
  const labels::Labels& labels = result.catalogue().labels;
  const std::size_t width = labels.columns.size();
  CallCounts counts{std::vector<std::uint64_t>(labels.taxa.size())};
  result.for_each({.hits = false}, [&](calls::Rows& rows) {
    rows.withhold_below(counting.min_confidence);
    for (std::size_t query = 0; query < rows.size(); ++query) {
      const std::uint64_t weight = sample.reads_of(rows.ids[query]) * (counting.by_bases ? rows.length(query) : 1);
      const auto count = [&](labels::TaxonId taxon) {
        if (taxon != labels::kNone) counts.direct[taxon] += weight;
      };
      const auto calls = std::span(rows.calls).subspan(query * width, width);
      count(deepest_call(calls, {0, labels.lineage_depth}));
      std::ranges::for_each(calls.subspan(labels.lineage_depth), count);
      counts.total += weight;
    }
  });
  return counts;
}

}  // namespace ncdseq::analysis
