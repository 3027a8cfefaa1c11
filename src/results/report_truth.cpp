// The cards that set calls beside the truth.

#include <algorithm>

#include "ncdseq/analysis/scores.hpp"
#include "ncdseq/analysis/tables.hpp"
#include "ncdseq/support/text.hpp"
#include "results/charts.hpp"
#include "results/report_parts.hpp"

namespace ncdseq::results {
namespace {

using analysis::ClassScore;

constexpr std::size_t kMostClassesDrawn = 10;
constexpr std::size_t kMostClassesListed = 500;

Html true_composition_card(std::vector<ClassScore> classes) {
  std::ranges::stable_sort(classes, std::greater(),
                           [](const ClassScore& each) { return std::max(each.true_share, each.predicted_share); });
  Shares shares{{"true", "predicted"}, {}};
  analysis::Table all{{"class", "true_share", "predicted_share"}, {}};
  for (const ClassScore& each : classes) {
    all.rows.push_back({each.name, each.true_share, each.predicted_share});
    if (shares.rows.size() < kMostClassesDrawn)
      shares.rows.push_back({each.name, {each.true_share, each.predicted_share}});
  }
  Chart chart = bar_chart(shares);
  chart.numbers = std::move(all);
  return chart_card("Against the truth",
                    fmt::format("True shares of the queries, beside shares of the calls, for {} of {} classes.",
                                shares.rows.size(), classes.size()),
                    chart);
}

Html mistakes_card(const analysis::Scorecard& scores) {
  constexpr std::size_t kMostListed = 20;
  std::vector<analysis::Scorecard::Pair> pairs = scores.confusion();
  std::vector<double> true_queries(scores.names().size());
  for (const auto& pair : pairs) true_queries[pair.truth] += static_cast<double>(pair.queries);
  std::erase_if(pairs, [](const auto& pair) {
    return pair.called == pair.truth || pair.called == analysis::Scorecard::kNoClass;
  });
  std::ranges::stable_sort(pairs, std::greater(), &analysis::Scorecard::Pair::queries);
  analysis::Table all{{"truth", "call", "queries", "share_of_truth"}, {}};
  for (const auto& [truth, called, queries] : pairs)
    all.rows.push_back(
        {scores.names()[truth], scores.names()[called], queries, static_cast<double>(queries) / true_queries[truth]});
  const analysis::Table shown{all.header, {all.rows.begin(), all.rows.begin() + std::min(pairs.size(), kMostListed)}};
  return card("Commonest mistakes",
              fmt::format("{} of {} pairs of classes.", shown.rows.size(), with_commas(pairs.size())),
              table(shown) + html(R"(<div class="tools">{}</div>)", download("mistakes", all)));
}

Html confusion_card(const analysis::Scorecard& scores, std::vector<ClassScore> classes) {
  std::ranges::stable_sort(classes, std::greater(), &ClassScore::queries);
  const bool all_drawn = classes.size() <= kMostClassesDrawn;
  classes.resize(std::min(classes.size(), kMostClassesDrawn));
  Shares shares;
  for (const ClassScore& each : classes) shares.series.push_back(each.name);
  if (!all_drawn) shares.series.emplace_back("(others)");
  shares.series.emplace_back("(no call)");
  for (const ClassScore& each : classes) {
    if (each.queries > 0) shares.rows.push_back({each.name, std::vector<double>(shares.series.size())});
  }
  const auto place_of = [&](analysis::Scorecard::ClassId id) -> std::size_t {
    if (id == analysis::Scorecard::kNoClass) return shares.series.size() - 1;
    return std::ranges::find(classes, scores.names()[id], &ClassScore::name) - classes.begin();
  };
  for (const auto& [truth, called, queries] : scores.confusion()) {
    if (const std::size_t row = place_of(truth); row < shares.rows.size())
      shares.rows[row].values[place_of(called)] += static_cast<double>(queries) / classes[row].queries;
  }
  return chart_card("Confusion", "The commonest true classes (rows), by their calls (columns).", heat_map(shares));
}

Html calibration_card(const analysis::Scorecard& scores) {
  if (!scores.has_confidences()) return {};
  Curve curve{"accuracy", {}};
  for (const auto& [calls, confidence, accuracy] : analysis::calibration(scores)) {
    // Laplace's estimate, or a bin of two right calls would look certain.
    const double smoothed = (accuracy * calls + 1) / (calls + 2);
    if (calls > 0) curve.points.push_back({confidence, accuracy, std::sqrt(smoothed * (1 - smoothed) / calls)});
  }
  return chart_card("Calibration", "It should follow the diagonal. The band is one standard error.",
                    diagonal_chart(curve, "confidence", "accuracy"));
}

}  // namespace

Html truth_cards(const analysis::Scorecard& scores) {
  const auto classes = analysis::score_classes(scores);
  if (classes.empty()) return {};
  return true_composition_card(classes) + confusion_card(scores, classes) + mistakes_card(scores) +
         calibration_card(scores);
}

Html class_card(const analysis::Scorecard& scores) {
  constexpr std::size_t kQueries = 2;
  analysis::Table figures = analysis::class_table({&scores, 1});
  const std::size_t count = figures.rows.size();
  std::ranges::stable_sort(figures.rows, std::greater(),
                           [](auto& row) { return std::get<std::uint64_t>(row[kQueries]); });
  // The label column is the section's title.
  figures.header.erase(figures.header.begin());
  for (auto& row : figures.rows) row.erase(row.begin());
  const Html tools = html(R"(<div class="tools">{}</div>)", download("classes", figures));
  figures.rows.resize(std::min(count, kMostClassesListed));
  return card("Classes", fmt::format("{} of {}, commonest first.", figures.rows.size(), count), table(figures) + tools);
}

}  // namespace ncdseq::results
