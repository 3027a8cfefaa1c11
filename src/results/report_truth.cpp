// The cards that set calls beside the truth.

#include <algorithm>

#include "ncdseq/analysis/scores.hpp"
#include "ncdseq/analysis/tables.hpp"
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
  for (const ClassScore& each : classes) {
    if (shares.rows.size() <= kMostClassesDrawn) {
      shares.rows.push_back({each.name, {each.true_share, each.predicted_share}});
      continue;
    }
    Shares::Row& rest = shares.rows.back();
    rest.name = fmt::format("({} more)", classes.size() - kMostClassesDrawn);
    rest.values[0] += each.true_share;
    rest.values[1] += each.predicted_share;
  }
  return card("Composition", "True shares of the queries, beside shares of the calls.", bar_chart(shares));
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
  return card("Confusion", "Percent of each true class (row), by its calls (columns).", heat_map(shares));
}

Html calibration_card(const analysis::Scorecard& scores) {
  if (!scores.has_confidences()) return {};
  Curve curve{"accuracy", {}};
  for (const auto& [calls, confidence, accuracy] : analysis::calibration(scores)) {
    // Laplace's estimate, or a bin of two right calls would look certain.
    const double smoothed = (accuracy * calls + 1) / (calls + 2);
    if (calls > 0) curve.points.push_back({confidence, accuracy, std::sqrt(smoothed * (1 - smoothed) / calls)});
  }
  return card("Calibration", "It should follow the diagonal. The band is one standard error.",
              diagonal_chart(curve, "confidence", "accuracy"));
}

}  // namespace

Html truth_cards(const analysis::Scorecard& scores) {
  const auto classes = analysis::score_classes(scores);
  return true_composition_card(classes) + confusion_card(scores, classes) + calibration_card(scores);
}

Html class_card(const analysis::Scorecard& scores) {
  constexpr std::size_t kQueries = 2;
  analysis::Table figures = analysis::class_table({&scores, 1});
  const std::size_t count = figures.rows.size();
  std::ranges::stable_sort(figures.rows, std::greater(),
                           [](auto& row) { return std::get<std::uint64_t>(row[kQueries]); });
  figures.rows.resize(std::min(count, kMostClassesListed));
  // The label column is the section's title.
  figures.header.erase(figures.header.begin());
  for (auto& row : figures.rows) row.erase(row.begin());
  return card("Classes", fmt::format("{} of {}, commonest first.", figures.rows.size(), count), table(figures));
}

}  // namespace ncdseq::results
