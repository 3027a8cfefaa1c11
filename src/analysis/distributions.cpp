#include "ncdseq/analysis/distributions.hpp"

#include <algorithm>

#include "ncdseq/analysis/call_counts.hpp"

namespace ncdseq::analysis {
namespace {

struct Mean {
  double sum = 0;
  double count = 0;

  void add(double value) { sum += value, ++count; }
  [[nodiscard]] double value() const { return count > 0 ? sum / count : NAN; }
};

}  // namespace

Distributions measure_distributions(const store::ResultReader& result, double min_confidence) {
  constexpr double kBins = Distributions::kConfidenceBins;
  const labels::Labels& labels = result.catalogue().labels;
  const std::size_t width = labels.columns.size();
  Distributions found;
  found.columns.resize(width);
  Mean distance;
  std::vector<Mean> confidences(width);
  result.for_each({.ids = false, .hits = false}, [&](calls::Rows& rows) {
    rows.withhold_below(min_confidence);
    for (std::size_t query = 0, cell = 0; query < rows.size(); ++query) {
      found.bases += rows.length(query);
      if (std::isfinite(rows.distances[query])) {
        distance.add(rows.distances[query]);
        ++found.distances[std::llround(std::floor(rows.distances[query] / Distributions::kDistanceStep))];
      }
      const auto calls = std::span(rows.calls).subspan(cell, width);
      for (std::size_t column = 0; column < width; ++column, ++cell) {
        found.columns[column].called += deepest_call(calls, at_or_below(labels, column)) != labels::kNone;
        const double confidence = rows.confidences[cell];
        if (std::isnan(confidence)) continue;
        confidences[column].add(confidence);
        ++found.columns[column].confidences[static_cast<std::size_t>(std::clamp(confidence * kBins, 0.0, kBins - 1))];
      }
    }
  });
  found.mean_distance = distance.value();
  for (std::size_t column = 0; column < width; ++column)
    found.columns[column].mean_confidence = confidences[column].value();
  return found;
}

}  // namespace ncdseq::analysis
