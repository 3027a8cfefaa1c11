#include <filesystem>

#include "ncdseq/analysis/distributions.hpp"
#include "ncdseq/pipeline/sweep.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::pipeline {
namespace {

using analysis::SweepTrial;

void add_scores(SweepTrial trial, const std::vector<analysis::Scorecard>& cards, std::vector<SweepTrial>& trials) {
  for (const analysis::Scorecard& card : cards) {
    const analysis::Summary summary = analysis::summarise(card);
    trial.label = summary.label;
    trial.queries = summary.queries;
    trial.called = summary.called;
    trial.figures.clear();
    for (const auto& measure : analysis::kMeasures) trial.figures.push_back(summary.*measure.value);
    trials.push_back(trial);
  }
}

constexpr auto kMeasuresWithoutTruth = std::to_array({"called_share", "mean_confidence", "mean_distance"});

/// Of the first label column.
void describe(SweepTrial& trial, const store::ResultReader& result, double min_confidence) {
  const auto distributions = analysis::measure_distributions(result, min_confidence);
  trial.label = result.catalogue().labels.columns[0];
  trial.queries = result.shape().queries;
  trial.called = distributions.columns[0].called;
  trial.figures = {trial.queries > 0 ? static_cast<double>(trial.called) / trial.queries : NAN,
                   distributions.columns[0].mean_confidence, distributions.mean_distance};
}

}  // namespace

analysis::Trials collect(const Sweep& sweep, const analysis::Scoring& scoring) {
  analysis::Trials trials{sweep.axes(), {}, {}};
  std::optional<analysis::Evaluator> evaluator;
  if (scoring.truth.empty()) {
    trials.measures.assign(kMeasuresWithoutTruth.begin(), kMeasuresWithoutTruth.end());
  } else {
    evaluator.emplace(scoring.truth);
    for (const auto& measure : analysis::kMeasures) trials.measures.emplace_back(measure.name);
  }
  for (std::size_t task = 1; task <= sweep.task_count(); ++task) {
    for (const SweepPoint& point : sweep.task(task)) {
      SweepTrial trial;
      trial.task = task;
      trial.coordinates = point.coordinates;
      trial.result = point.options.output;
      if (std::filesystem::exists(trial.result)) {
        const store::ResultReader result(trial.result);
        trial.references = result.reference_count();
        if (evaluator) {
          add_scores(trial, evaluator->score(result, scoring.scored_confidence()), trials.all);
          continue;
        }
        describe(trial, result, scoring.counted_confidence());
      }
      trials.all.push_back(std::move(trial));
    }
  }
  if (const auto tasks = trials.unfinished_tasks(); !tasks.empty())
    log::warning("unfinished tasks: {}", join(tasks, ","));
  return trials;
}

}  // namespace ncdseq::pipeline
