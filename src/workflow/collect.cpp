#include <filesystem>

#include "ncdseq/metrics/distributions.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"
#include "ncdseq/workflow/sweep.hpp"

namespace ncdseq::workflow {
namespace {

using metrics::Trial;

void add_scores(Trial trial, const std::vector<metrics::Scorecard>& cards, std::vector<Trial>& trials) {
  for (const metrics::Scorecard& card : cards) {
    const metrics::Summary summary = metrics::summarise(card);
    trial.label = summary.label;
    trial.queries = summary.queries;
    trial.called = summary.called;
    trial.figures.clear();
    for (const auto& measure : metrics::kMeasures) trial.figures.push_back(summary.*measure.value);
    trials.push_back(trial);
  }
}

constexpr auto kMeasuresWithoutTruth = std::to_array({"called_share", "mean_confidence", "mean_distance"});

/// Of the first label column.
void describe(Trial& trial, const store::ResultReader& result, double min_confidence) {
  const auto distributions = metrics::measure_distributions(result, min_confidence);
  trial.label = result.catalogue().labels.columns[0];
  trial.queries = result.shape().queries;
  trial.called = distributions.columns[0].called;
  trial.figures = {trial.queries > 0 ? static_cast<double>(trial.called) / trial.queries : NAN,
                   distributions.columns[0].mean_confidence, distributions.mean_distance};
}

}  // namespace

metrics::Trials collect(const Sweep& sweep, const metrics::Scoring& scoring) {
  metrics::Trials trials{sweep.axes(), {}, {}};
  std::optional<metrics::Evaluator> evaluator;
  if (scoring.truth.empty()) {
    trials.measures.assign(kMeasuresWithoutTruth.begin(), kMeasuresWithoutTruth.end());
  } else {
    evaluator.emplace(scoring.truth);
    for (const auto& measure : metrics::kMeasures) trials.measures.emplace_back(measure.name);
  }
  for (std::size_t task = 1; task <= sweep.task_count(); ++task) {
    for (const SweepPoint& point : sweep.task(task)) {
      Trial trial;
      trial.task = task;
      trial.coordinates = point.coordinates;
      trial.result = point.options.output;
      if (std::filesystem::exists(trial.result)) {
        const store::ResultReader result(trial.result);
        trial.references = result.catalogue().reference_count();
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

}  // namespace ncdseq::workflow
