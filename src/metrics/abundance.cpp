#include "ncdseq/metrics/abundance.hpp"

#include <algorithm>
#include <numeric>

#include "metrics/mixture.hpp"

namespace ncdseq::metrics {

std::vector<double> Abundances::clades(const labels::Labels& labels) const {
  std::vector<double> amounts = direct;
  // A parent is numbered before its children.
  for (std::size_t taxon = amounts.size(); taxon-- > 0;) {
    if (const auto parent = labels.taxa[taxon].parent; parent != labels::kNone) amounts[parent] += amounts[taxon];
  }
  return amounts;
}

std::map<std::string, double> Abundances::by_name(const labels::Labels& labels, std::size_t column) const {
  const auto amounts = clades(labels);
  std::map<std::string, double> named;
  for (std::size_t taxon = 0; taxon < amounts.size(); ++taxon) {
    if (labels.taxa[taxon].column == column && amounts[taxon] > 0) named[labels.taxa[taxon].name] += amounts[taxon];
  }
  return named;
}

labels::TaxonId deepest_call(std::span<const labels::TaxonId> calls, Range columns) {
  for (std::size_t column = columns.end; column-- > columns.begin;) {
    if (calls[column] != labels::kNone) return calls[column];
  }
  return labels::kNone;
}

Abundances estimate_abundances(const store::ResultReader& result, const Counting& counting) {
  const labels::Labels& labels = result.catalogue().labels;
  const std::size_t width = labels.columns.size();
  Abundances abundances{std::vector<double>(labels.taxa.size())};
  const auto& top_classes = result.shape().top_classes;
  const Mixture mixture(result, counting.by_bases);
  result.for_each({.ids = false, .hits = false}, [&](neighbours::Rows& rows) {
    const std::vector<double> memberships = mixture.memberships(rows);
    rows.withhold_below(counting.min_confidence);
    for (std::size_t query = 0; query < rows.size(); ++query) {
      const double amount = counting.by_bases ? rows.length(query) : 1;
      const auto place = [&](labels::TaxonId taxon) {
        if (taxon != labels::kNone) abundances.direct[taxon] += amount;
      };
      const auto calls = std::span(rows.calls).subspan(query * width, width);
      const labels::TaxonId deepest = deepest_call(calls, {0, labels.lineage_depth});
      if (top_classes.empty()) place(deepest);
      for (std::size_t top = 0; top < top_classes.size(); ++top) {
        const labels::TaxonId taxon = top_classes[top] == calls[0] ? deepest : top_classes[top];
        abundances.direct[taxon] += amount * memberships[query * top_classes.size() + top];
      }
      std::for_each(calls.begin() + labels.lineage_depth, calls.end(), place);
      abundances.total += amount;
    }
  });
  return abundances;
}

std::vector<std::uint64_t> apportion(const std::vector<double>& weights, std::uint64_t total) {
  std::vector<std::uint64_t> counts(weights.size());
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (sum <= 0) return counts;
  const double scale = static_cast<double>(total) / sum;
  std::vector<std::pair<double, std::size_t>> shortfalls;
  std::uint64_t given = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    given += counts[i] = static_cast<std::uint64_t>(weights[i] * scale);
    shortfalls.emplace_back(static_cast<double>(counts[i]) - weights[i] * scale, i);
  }
  std::sort(shortfalls.begin(), shortfalls.end());
  for (std::size_t i = 0; given < total; ++i, ++given) ++counts[shortfalls[i % shortfalls.size()].second];
  return counts;
}

}  // namespace ncdseq::metrics
