// The cards that need no truth.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ncdseq/support/text.hpp"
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
  constexpr std::size_t kMostBars = 15;
  Shares shares{{"share"}, {}};
  analysis::Table all{{column, "reads", "share"}, {}};
  std::uint64_t drawn = 0;
  std::uint64_t named = 0;
  for (const auto& name : commonest({composition}, SIZE_MAX)) {
    const std::uint64_t count = count_of(composition, name);
    named += count;
    all.rows.push_back({name, count, share_of(composition, count)});
    if (shares.rows.size() == kMostBars) continue;
    drawn += count;
    shares.rows.push_back({name, {share_of(composition, count)}, fmt::format(" ({})", with_commas(count))});
  }
  // As bars, these would dwarf the others.
  std::string caption = fmt::format("Shares of all {} reads. A call needs a confidence of {:g}.",
                                    with_commas(composition.total), min_confidence);
  const auto mention = [&](const std::string& what, std::uint64_t count) {
    if (count > 0)
      caption += fmt::format(" {}: {} ({}).", what, percent(share_of(composition, count)), with_commas(count));
  };
  mention(fmt::format("{} more taxa", with_commas(all.rows.size() - shares.rows.size())), named - drawn);
  mention(fmt::format("In a lineage with no {}", column), composition.without_rank);
  mention("No call", composition.total - named - composition.without_rank);
  if (shares.rows.empty()) return card("Composition", caption, {});
  Chart chart = bar_chart(shares);
  chart.numbers = std::move(all);
  return chart_card("Composition", caption, chart);
}

Html samples_cards(const std::string& column, const std::vector<Composition>& samples) {
  constexpr std::size_t kMostRows = 20;
  constexpr std::size_t kMostColumns = 10;  // So that a chart fits a page.
  const std::vector<std::string> names = commonest(samples, SIZE_MAX);
  const std::size_t shown = std::min(names.size(), kMostRows);
  Html all;
  for (std::size_t first = 0; first < samples.size(); first += kMostColumns) {
    Shares shares;
    analysis::Table reads{{column}, {}};
    for (const auto& name : names) reads.rows.emplace_back(1, name);
    for (const auto& name : std::span(names).first(shown)) shares.rows.push_back({name, {}});
    if (shown < names.size()) shares.rows.push_back({fmt::format("({} more)", with_commas(names.size() - shown)), {}});
    shares.rows.push_back({fmt::format("(no {})", column), {}});
    for (const Composition& sample :
         std::span(samples).subspan(first, std::min(kMostColumns, samples.size() - first))) {
      shares.series.push_back(sample.sample);
      reads.header.push_back(sample.sample);
      std::vector<std::uint64_t> counts(shares.rows.size());
      for (std::size_t i = 0; i < names.size(); ++i) {
        reads.rows[i].emplace_back(count_of(sample, names[i]));
        counts[std::min(i, shown)] += count_of(sample, names[i]);
      }
      counts.back() = sample.total - std::reduce(counts.begin(), counts.end());
      for (std::size_t i = 0; i < counts.size(); ++i) shares.rows[i].values.push_back(share_of(sample, counts[i]));
    }
    Chart chart = heat_map(shares);
    chart.numbers = std::move(reads);
    all += chart_card("Samples by " + column,
                      "Shares of each sample's reads. The saved numbers are the reads of every taxon.", chart);
  }
  return cards(all);
}

Html distance_card(const analysis::Distributions& distributions) {
  constexpr std::int64_t kMostBars = 24;
  constexpr double kStep = analysis::Distributions::kDistanceStep;
  if (distributions.distances.empty()) return {};
  const std::int64_t first = distributions.distances.begin()->first;
  const std::int64_t span = distributions.distances.rbegin()->first - first;
  const std::int64_t steps_in_bar = span / kMostBars + 1;
  std::vector<std::uint64_t> counts(span / steps_in_bar + 1);
  for (const auto& [steps, queries] : distributions.distances) counts[(steps - first) / steps_in_bar] += queries;
  return chart_card("Distances",
                    fmt::format("The distance behind each call. The mean is {:.3f}.", distributions.mean_distance),
                    histogram(counts, first * kStep, steps_in_bar * kStep, "distance"));
}

Html confidence_card(const analysis::Distributions::Column& column) {
  if (std::isnan(column.mean_confidence)) return {};
  const auto& counts = column.confidences;
  return chart_card("Confidence", fmt::format("Of every best guess. The mean is {:.3f}.", column.mean_confidence),
                    histogram({counts.begin(), counts.end()}, 0, 1.0 / counts.size(), "confidence"));
}

}  // namespace ncdseq::results
