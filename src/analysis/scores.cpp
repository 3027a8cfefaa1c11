#include "ncdseq/analysis/scores.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace ncdseq::analysis {
namespace {

double ratio(double part, double whole, double otherwise = NAN) { return whole > 0 ? part / whole : otherwise; }

/// By ClassId.
std::vector<ClassScore> count_classes(std::span<const Scorecard::Pair> confusion, std::size_t class_count) {
  std::vector<ClassScore> classes(class_count);
  for (const auto& [truth, called, queries] : confusion) {
    classes[truth].queries += queries;
    if (called != Scorecard::kNoClass) classes[called].called += queries;
    if (called == truth) classes[truth].correct += queries;
  }
  return classes;
}

std::uint64_t total(const std::vector<ClassScore>& classes, std::uint64_t ClassScore::* count) {
  std::uint64_t sum = 0;
  for (const ClassScore& each : classes) sum += each.*count;
  return sum;
}

template <class Figure>
double macro_mean(const std::vector<ClassScore>& classes, Figure figure) {
  std::vector<double> values;
  for (const ClassScore& each : classes) {
    if (each.queries > 0) values.push_back(std::invoke(figure, each));
  }
  return spread_of(std::move(values)).mean;
}

/// Walks the precision-recall and ROC curves down the class's confidences. All other queries tie at 0.
void rank(ClassScore& score, std::span<const Scorecard::Step> steps, std::uint64_t all_queries) {
  const double positives = score.queries;
  const double negatives = all_queries - score.queries;
  double found = 0;
  double mistaken = 0;
  double precision_area = 0;
  double roc_area = 0;
  const auto advance = [&](double right, double wrong) {
    roc_area += wrong * (found + right / 2);
    found += right;
    mistaken += wrong;
    precision_area += right * ratio(found, found + mistaken, 0);
  };
  for (const auto& step : steps) {
    if (step.level > 0) advance(step.right, step.wrong);
  }
  advance(positives - found, negatives - mistaken);
  score.average_precision = ratio(precision_area, positives);
  score.auroc = ratio(roc_area, positives * negatives);
}

Summary summarise_counts(const std::vector<ClassScore>& classes) {
  Summary summary;
  summary.queries = total(classes, &ClassScore::queries);
  summary.called = total(classes, &ClassScore::called);
  const std::uint64_t correct = total(classes, &ClassScore::correct);
  summary.accuracy = ratio(correct, summary.queries);
  summary.accuracy_of_calls = ratio(correct, summary.called);
  summary.macro_precision = macro_mean(classes, &ClassScore::precision);
  summary.macro_recall = macro_mean(classes, &ClassScore::recall);
  summary.macro_f1 = macro_mean(classes, &ClassScore::f1);
  return summary;
}

}  // namespace

double ClassScore::precision() const { return ratio(correct, called, 0); }
double ClassScore::recall() const { return ratio(correct, queries); }
double ClassScore::f1() const { return ratio(2 * correct, queries + called, 0); }

std::vector<ClassScore> score_classes(const Scorecard& card) {
  auto classes = count_classes(card.confusion(), card.names().size());
  const std::uint64_t queries = total(classes, &ClassScore::queries);
  const std::uint64_t called = total(classes, &ClassScore::called);
  const auto steps = card.steps();
  auto first = steps.begin();
  for (Scorecard::ClassId id = 0; id < classes.size(); ++id) {
    const auto last = std::find_if(first, steps.end(), [&](const auto& step) { return step.called != id; });
    rank(classes[id], {first, last}, queries);
    first = last;
    classes[id].name = card.names()[id];
    classes[id].true_share = ratio(classes[id].queries, queries, 0);
    classes[id].predicted_share = ratio(classes[id].called, called, 0);
  }
  std::erase_if(classes, [](const auto& each) { return each.queries + each.called == 0; });
  std::sort(classes.begin(), classes.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
  return classes;
}

std::array<CalibrationBin, kCalibrationBins> calibration(const Scorecard& card) {
  std::array<CalibrationBin, kCalibrationBins> bins;
  if (!card.has_confidences()) return bins;
  std::array<std::uint64_t, kCalibrationBins> levels{};
  std::array<std::uint64_t, kCalibrationBins> right{};
  for (const auto& step : card.steps()) {
    const std::size_t bin = std::min(step.level * kCalibrationBins / Scorecard::kLevels, kCalibrationBins - 1);
    bins[bin].calls += step.right + step.wrong;
    levels[bin] += (step.right + step.wrong) * step.level;
    right[bin] += step.right;
  }
  for (std::size_t bin = 0; bin < kCalibrationBins; ++bin) {
    bins[bin].confidence = ratio(levels[bin], bins[bin].calls * Scorecard::kLevels);
    bins[bin].accuracy = ratio(right[bin], bins[bin].calls);
  }
  return bins;
}

Summary summarise(std::span<const Scorecard::Pair> confusion, std::size_t class_count) {
  return summarise_counts(count_classes(confusion, class_count));
}

Summary summarise(const Scorecard& card) {
  const auto classes = score_classes(card);
  Summary summary = summarise_counts(classes);
  summary.label = card.label();
  summary.macro_average_precision = macro_mean(classes, &ClassScore::average_precision);
  summary.macro_auroc = macro_mean(classes, &ClassScore::auroc);
  if (summary.queries > 0) {
    summary.composition_l1 = 0;
    for (const ClassScore& each : classes) summary.composition_l1 += std::abs(each.true_share - each.predicted_share);
  }
  if (card.has_confidences()) {
    summary.calibration_error = 0;
    for (const auto& [calls, confidence, accuracy] : calibration(card)) {
      if (calls > 0) summary.calibration_error += ratio(calls, summary.called) * std::abs(confidence - accuracy);
    }
  }
  return summary;
}

Spread spread_of(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  const double count = values.size();
  const double mean = ratio(std::accumulate(values.begin(), values.end(), 0.0), count);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(ratio(squares, count - 1))};
}

}  // namespace ncdseq::analysis
