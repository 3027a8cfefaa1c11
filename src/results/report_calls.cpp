// The cards that need no truth.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "results/charts.hpp"
#include "results/report_parts.hpp"

namespace ncdseq::results {
namespace {

double share_of(const Composition& composition, std::uint64_t count) {
  return composition.total == 0 ? 0 : static_cast<double>(count) / composition.total;
}

std::uint64_t count_of(const Composition& composition, const std::string& name) {
  const auto found = composition.counts.find(name);
  return found == composition.counts.end() ? 0 : found->second;
}

}  // namespace

std::vector<std::string> commonest(const std::vector<Composition>& samples, std::size_t most) {
  std::map<std::string, double> shares;
  for (const Composition& sample : samples) {
    for (const auto& [name, count] : sample.counts) shares[name] += share_of(sample, count);
  }
  std::vector<std::string> names;
  names.reserve(shares.size());
  for (const auto& each : shares) names.push_back(each.first);
  std::ranges::stable_sort(names, std::greater(), [&](const std::string& name) { return shares[name]; });
  names.resize(std::min(names.size(), most));
  return names;
}

Html composition_card(const std::string& column, const Composition& composition, double min_confidence) {
  constexpr std::size_t kMostBars = 12;
  Shares shares{{"share"}, {}};
  const auto add_bar = [&](const std::string& name, std::uint64_t count) {
    shares.rows.push_back({name, {share_of(composition, count)}});
  };
  std::uint64_t named = 0;
  for (const auto& each : composition.counts) named += each.second;
  std::uint64_t others = named;
  for (const auto& name : commonest({composition}, kMostBars)) {
    add_bar(name, count_of(composition, name));
    others -= count_of(composition, name);
  }
  if (others > 0) add_bar(fmt::format("({} more)", composition.counts.size() - shares.rows.size()), others);
  if (composition.without_rank > 0) add_bar(fmt::format("(no {})", column), composition.without_rank);
  add_bar("(no call)", composition.total - named - composition.without_rank);
  return card("Composition", fmt::format("Shares of all queries. A call needs a confidence of {:g}.", min_confidence),
              bar_chart(shares));
}

Html samples_card(const std::string& column, const std::vector<Composition>& samples) {
  Shares shares{commonest(samples, kColours - 1), {}};
  for (const Composition& sample : samples) {
    std::vector<double> values;
    values.reserve(shares.series.size() + 1);
    for (const auto& name : shares.series) values.push_back(share_of(sample, count_of(sample, name)));
    values.push_back(sample.total > 0 ? std::max(0.0, 1 - std::reduce(values.begin(), values.end())) : 0);
    shares.rows.push_back({sample.sample, std::move(values)});
  }
  shares.series.emplace_back("others, or no call");
  return card("Samples by " + column, "Shares of each sample's queries.", stacked_chart(shares));
}

Html distance_card(const analysis::Distributions& distributions) {
  constexpr std::int64_t kMostBars = 32;
  constexpr double kStep = analysis::Distributions::kDistanceStep;
  if (distributions.distances.empty()) return {};
  const std::int64_t first = distributions.distances.begin()->first;
  const std::int64_t span = distributions.distances.rbegin()->first - first;
  const std::int64_t steps_in_bar = span / kMostBars + 1;
  std::vector<std::uint64_t> counts(span / steps_in_bar + 1);
  for (const auto& [steps, queries] : distributions.distances) counts[(steps - first) / steps_in_bar] += queries;
  return card("Distances",
              fmt::format("The distance behind each call. The mean is {:.3f}.", distributions.mean_distance),
              histogram(counts, first * kStep, steps_in_bar * kStep, "distance"));
}

Html confidence_card(const analysis::Distributions::Column& column) {
  if (std::isnan(column.mean_confidence)) return {};
  const auto& counts = column.confidences;
  return card("Confidence", fmt::format("Of every best guess. The mean is {:.3f}.", column.mean_confidence),
              histogram({counts.begin(), counts.end()}, 0, 1.0 / counts.size(), "confidence"));
}

}  // namespace ncdseq::results
