#include "ncdseq/analysis/tables.hpp"

#include "ncdseq/analysis/scores.hpp"

namespace ncdseq::analysis {

Table summary_table(std::span<const Scorecard> cards, const Bootstrap& bootstrap) {
  Table table{{"label", "queries", "called"}, {}};
  for (const Measure& measure : kMeasures) table.header.emplace_back(measure.name);
  if (bootstrap.resamples > 0)
    table.header.insert(table.header.end(), {"accuracy_low", "accuracy_high", "macro_f1_low", "macro_f1_high"});
  for (const Scorecard& card : cards) {
    const Summary summary = summarise(card);
    std::vector<Table::Cell> row{summary.label, summary.queries, summary.called};
    for (const Measure& measure : kMeasures) row.emplace_back(summary.*measure.value);
    if (bootstrap.resamples > 0) {
      const auto [accuracy, f1] = bootstrap_intervals(card, bootstrap);
      row.insert(row.end(), {accuracy.low, accuracy.high, f1.low, f1.high});
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

Table class_table(std::span<const Scorecard> cards) {
  Table table{{"label", "class", "queries", "called", "correct", "precision", "recall", "f1", "average_precision",
               "auroc", "true_share", "predicted_share"},
              {}};
  for (const Scorecard& card : cards) {
    for (const ClassScore& each : score_classes(card)) {
      table.rows.push_back({card.label(), each.name, each.queries, each.called, each.correct, each.precision(),
                            each.recall(), each.f1(), each.average_precision, each.auroc, each.true_share,
                            each.predicted_share});
    }
  }
  return table;
}

Table confusion_table(std::span<const Scorecard> cards) {
  Table table{{"label", "truth", "call", "queries"}, {}};
  for (const Scorecard& card : cards) {
    for (const auto& [truth, called, queries] : card.confusion())
      table.rows.push_back({card.label(), card.names()[truth], card.names()[called], queries});
  }
  return table;
}

Table calibration_table(std::span<const Scorecard> cards) {
  Table table{{"label", "from", "to", "calls", "confidence", "accuracy"}, {}};
  for (const Scorecard& card : cards) {
    double tenths = 0;
    for (const auto& [calls, confidence, accuracy] : calibration(card)) {
      table.rows.push_back(
          {card.label(), tenths / kCalibrationBins, (tenths + 1) / kCalibrationBins, calls, confidence, accuracy});
      ++tenths;
    }
  }
  return table;
}

Table make_table(TableKind kind, std::span<const Scorecard> cards, const Bootstrap& bootstrap) {
  if (kind == TableKind::kClasses) return class_table(cards);
  if (kind == TableKind::kConfusion) return confusion_table(cards);
  if (kind == TableKind::kCalibration) return calibration_table(cards);
  return summary_table(cards, bootstrap);
}

}  // namespace ncdseq::analysis
