#include "ncdseq/workflow/classify.hpp"

#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"
#include "ncdseq/workflow/compressor_choice.hpp"
#include "ncdseq/workflow/plan.hpp"
#include "ncdseq/workflow/references.hpp"
#include "workflow/classification.hpp"

namespace ncdseq::workflow {
namespace {

using Settings = std::map<std::string, std::string>;

/// NCD only tells sequences of like length apart.
void warn_of_lengths(const store::Database& database, std::optional<std::uint64_t> median) {
  constexpr std::uint64_t kFarLonger = 10;
  const auto& catalogue = database.catalogue;
  const std::uint64_t usual = catalogue.base_count() / catalogue.reference_count();
  const bool whole = catalogue.sampling.mode == reference::Mode::kWhole;
  if (distance::learns_model(database.method) || !median || *median * (whole ? kFarLonger : 2) > usual) return;
  log::warning(
      "the queries (median {} bases) are far shorter than the references ({} bases), so calls will be poor: rebuild "
      "the "
      "database with --sampling {} --fragment-length {}",
      *median, usual, whole ? "fragments" : catalogue.sampling.settings()["sampling"], *median);
}

void run_points(cluster::Farm& farm, Run& run, const std::vector<ClassifyOptions>& points, Calibration* given) {
  const ClassifyOptions& first = points.front();
  QuerySet queries(run, first.queries);
  References references(farm, run, first.references, given != nullptr ? &given->database() : nullptr);
  const auto provenance_of = [&](const ClassifyOptions& point, std::optional<distance::Method> method) {
    Settings settings = references.settings(point.references.sampling, method);
    settings.merge(queries.settings());
    settings.merge(call_settings(point, method));
    return run.provenance(settings);
  };
  bool finished = true;
  store::Provenance identity = provenance_of(first, references.method());
  for (const ClassifyOptions& point : points) {
    finished &= run.is_finished(point.output, store::Kind::kResult,
                                provenance_of(point, references.method_behind(point.output, queries.median_length())));
    if (&point != &first)
      identity.settings["grid"] +=
          fmt::format("{:x} ", hash_bytes(pack(provenance_of(point, references.method()).settings)));
  }
  if (finished) return run.tidy_after(identity);
  run.claim(identity);

  queries.survey();
  std::map<std::string, Calibration> calibrations;
  std::deque<Outcome> outcomes;
  const store::Database* largest = nullptr;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const store::Database& database = references.draft(points[i].references.sampling, queries.median_length());
    Calibration& calibration =
        given != nullptr ? *given : calibrations.try_emplace(database.layout.path, database).first->second;
    outcomes.emplace_back(database, calibration, policy_for(points[i], database.method), points[i].output,
                          provenance_of(points[i], database.method));
    if (largest == nullptr || database.catalogue.reference_count() > largest->catalogue.reference_count())
      largest = &database;
  }
  warn_of_lengths(*largest, queries.median_length());
  Classification classification(queries, *largest, outcomes);
  Planner planner(farm, *largest, first.both_strands, classification.gathering(), run.options().tuning);
  planner.time_on(queries.examples());
  const cluster::Load load = queries.load(cutting_for(*largest));
  std::set<QueryClass> classes;
  for (const auto& entry : queries.lengths()) classes.insert(class_of(*largest, entry.first.first, entry.first.second));
  planner.show(queries.count(), load, outcomes.front().calibration.load(classes, first.both_strands),
               classification.disk_bytes() + static_cast<double>(references.scratch_bytes()));
  if (run.options().dry_run) return;

  references.complete();
  const cluster::GridJob job = planner.job();
  cluster::GridPlan plan = planner.plan(load);
  plan.inputs = &run.watch();
  for (Outcome& outcome : outcomes) outcome.calibration.learn(farm, run.workspace(), job.scoring, plan, classes);
  const std::uint64_t median = queries.median_length().value_or(0);
  for (Outcome& outcome : outcomes) {
    outcome.accuracies = outcome.calibration.accuracies(outcome.policy_number,
                                                        class_of(*largest, median, queries.is_paired() ? median : 0));
    const auto& columns = outcome.database.catalogue.labels.columns;
    if (const auto line = neighbours::describe_accuracy(outcome.accuracies, columns); !line.empty())
      log::note("calibration: {}", line);
    if (const auto line = neighbours::near_chance_warning(outcome.accuracies, columns); !line.empty())
      log::warning("{}", line);
  }
  classification.open_results(run.workspace());
  cluster::run_grid(farm, run.workspace(), job, plan, classification);
  run.watch().require_unchanged();
  classification.publish_results();
}

}  // namespace

neighbours::Policy policy_for(const ClassifyOptions& point, distance::Method method) {
  neighbours::Policy policy = point.policy;
  policy.rule =
      point.rule.value_or(distance::learns_model(method) ? neighbours::Rule::kPosterior : neighbours::Rule::kNearest);
  if (policy.rule == neighbours::Rule::kPosterior && !distance::learns_model(method)) {
    refuse("--rule posterior weighs code lengths, which only --compressor dna gives");
  }
  return policy;
}

Settings call_settings(const ClassifyOptions& point, std::optional<distance::Method> method) {
  neighbours::Policy policy = method ? policy_for(point, *method) : point.policy;
  policy.rule = point.rule.value_or(policy.rule);
  Settings settings{{"strand", point.both_strands ? "both" : "forward"},
                    {"rule", method || point.rule ? neighbours::name_of(policy.rule) : "auto"},
                    {"k", std::to_string(policy.k)}};
  if (policy.rule == neighbours::Rule::kAverage && !policy.group_by.empty()) settings["group-by"] = policy.group_by;
  if (policy.all_ranks) settings["all-ranks"] = "true";
  return settings;
}

std::string sharing_key(const ClassifyOptions& point) {
  Settings settings = settings_of(point.references, point.references.sampling, known_compressor(point.references));
  if (point.references.sampling.is_random()) {
    settings.erase("per-class");
    settings.erase("fraction");
  }
  return pack(settings, point.both_strands, point.queries.seed);
}

void classify_together(cluster::Farm& farm, const std::vector<ClassifyOptions>& points, const std::string& name,
                       const RunOptions& run_options, Calibration* calibration) {
  Run::hold(name, run_options, [&](Run& run) { run_points(farm, run, points, calibration); });
}

void classify(cluster::Farm& farm, const ClassifyOptions& options, const RunOptions& run_options) {
  classify_together(farm, {options}, options.output, run_options);
}

}  // namespace ncdseq::workflow
