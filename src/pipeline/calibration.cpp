#include "pipeline/calibration.hpp"

#include "ncdseq/engines/indexer.hpp"
#include "pipeline/conclusions.hpp"
#include "pipeline/probes.hpp"

namespace ncdseq::pipeline {
namespace {

using calls::Policy;
using calls::QueryClass;
using calls::Rule;
using engines::Engine;
using Trials = std::vector<std::vector<calls::Trial>>;  // By label column.

std::string name_for(const Engine& engine, const Policy& policy, QueryClass query_class, bool is_forward_copy = false) {
  const bool both_strands = engine.options().both_strands && !is_forward_copy;
  return fmt::format("{}{}{}{}_{}_{}x{}_{}", calls::name_of(policy.rule),
                     policy.rule == Rule::kVote ? std::to_string(policy.k) : "",
                     policy.rule == Rule::kAverage ? "_by_" + policy.group_by : "",
                     policy.all_ranks ? "_all_ranks" : "", both_strands ? "both" : "forward", query_class.pieces,
                     query_class.length, engine.probe_design(query_class).revision);
}

/// Earlier releases kept the trials of single reads or genes under the nearest rule.
const Trials* kept_trials(const Engine& engine, const Policy& policy, QueryClass query_class) {
  const auto& kept = engine.database().trials;
  const auto found = kept.find(engine.options().both_strands ? "nearest_both_1" : "nearest_forward_1");
  const bool serves = policy.rule == Rule::kNearest && !policy.all_ranks && query_class.pieces == 1 &&
                      engine.probe_design(query_class).revision == 1;
  return serves && found != kept.end() ? &found->second : nullptr;
}

bool needs_probes(const Engine& engine, const Policy& policy, QueryClass query_class) {
  return !engine.database().calibrations.contains(name_for(engine, policy, query_class)) &&
         kept_trials(engine, policy, query_class) == nullptr;
}

Thinning thinning_for(const labels::Labels& labels, const ProbeSet& probes) {
  // About 35 MB, and a few hundred trials for each column of the widest table: what `ConfidenceModel` needs.
  constexpr std::uint64_t kMostTrials = 400'000;
  const std::uint64_t views = probes.view_keys().size();
  return {probes.probes().size() * views * (labels.columns.size() - labels.lineage_depth) / kMostTrials + 1, views};
}

Bytes fit(const Engine& engine, const ProbeSet& probes, const Trials& trials, Thinning thinning = {}) {
  calls::Calibration calibration{{}, probes.accuracies(engine.catalogue(), trials)};
  for (std::vector<calls::Trial> own : trials) {
    // A trial stands in for its probe's others that were thinned out.
    const bool is_thinned = calibration.models.size() >= engine.catalogue().labels.lineage_depth;
    for (calls::Trial& trial : own)
      trial.weight *= is_thinned ? static_cast<float>(std::min(thinning.stride, thinning.views)) : 1;
    calibration.models.emplace_back(own);
  }
  return pack(calibration);
}

template <class T>
std::vector<T> repeated(const std::vector<T>& by_view, std::size_t copies) {
  std::vector<T> all;
  for (; copies > 0; --copies) all.insert(all.end(), by_view.begin(), by_view.end());
  return all;
}

/// Notes which of the probes' calls were right.
class Examiner {
 public:
  Examiner(const labels::Labels& labels, const ProbeSet& probes, std::size_t copies, std::size_t policies)
      : labels_(labels),
        probes_(probes),
        policies_(policies),
        trials_(copies * policies, Trials(labels.columns.size())) {}

  void add(const ExaminedCalls& examined) {
    const std::size_t views = probes_.view_keys().size();
    for (const auto& [query, view, policy, taxon, features] : examined.calls) {
      if (const auto trial = probes_.trial_of(probes_.probes()[examined_ + query], view % views, taxon, features))
        trials_[view / views * policies_ + policy][labels_.taxa[taxon].column].push_back(*trial);
    }
    examined_ += examined.queries;
  }

  [[nodiscard]] const Trials& trials(std::size_t copy, std::size_t policy) const {
    return trials_[copy * policies_ + policy];
  }

 private:
  const labels::Labels& labels_;
  const ProbeSet& probes_;
  std::size_t policies_;
  std::vector<Trials> trials_;
  std::size_t examined_ = 0;
};

/// One pass serves all policies and, by a second copy of the views, the forward strand where the engine keeps it.
void learn(const std::shared_ptr<Engine>& engine, const std::vector<Policy>& policies, QueryClass query_class,
           const ScoreProbes& score) {
  const ProbeSet probes(*engine, query_class);
  const std::size_t copies = engine->keeps_forward() ? 2 : 1;
  GridJob job{.product = Product::kExaminedCalls,
              .view_keys = repeated(probes.view_keys(), copies),
              .thinning = thinning_for(engine->catalogue().labels, probes)};
  for (Policy policy : policies) {
    // Only a vote looks beyond the neighbours that the features are read from.
    if (policy.rule != Rule::kVote) policy.k = std::min(policy.k, calls::kFeatureNeighbours);
    job.calls.push_back({0, policy});
  }
  const QueryList list{{probes.probes().size(), ProbeSet::expected_load(*engine, query_class)},
                       [&](std::uint64_t index) {
                         calls::Query query = probes.probes()[index].query;
                         query.view_keys = repeated(query.view_keys, copies);
                         return query;
                       }};
  Examiner examiner(engine->catalogue().labels, probes, copies, policies.size());
  const std::string name = fmt::format("{}{:016x}", Workspace::kCalibrationPrefix,
                                       hash_bytes(pack(engine->spec().digest, query_class, copies, policies)));
  score(name, std::make_shared<ChunkScorer>(Engines{engine}, job), list,
        [&](std::string_view conclusion) { examiner.add(unpacked<ExaminedCalls>(conclusion)); });
  for (std::size_t copy = 0; copy < copies; ++copy) {
    for (std::size_t i = 0; i < policies.size(); ++i) {
      const std::string learnt = name_for(*engine, policies[i], query_class, copy > 0);
      engine->database().calibrations[learnt] = fit(*engine, probes, examiner.trials(copy, i), job.thinning);
    }
  }
}

std::vector<QueryClass> usual_classes(const Engine& engine) {
  return engine.catalogue().labels.from_ids ? std::vector<QueryClass>() : engine.usual_classes();
}

}  // namespace

ScoreProbes on_farm(runtime::Farm& farm, const Run& run) {
  return [&](const std::string& name, const auto& work, const QueryList& probes, const TakeConclusion& take) {
    Plan plan = make_plan(farm, run, *work, probes.sample);
    plan.grid.stage = "calibrating";
    score_list(farm, run.checkpoint_name(name, ""), work, plan, probes, take);
  };
}

ScoreProbes on_this_thread() {
  return [](const std::string& /*name*/, const auto& work, const QueryList& probes, const TakeConclusion& take) {
    score_list_here(*work, probes, take);
  };
}

runtime::Workload calibration_load(const ChunkScorer& work, const std::set<QueryClass>& classes) {
  runtime::Workload load;
  for (const QueryClass query_class : classes) {
    const auto lacks = [&](const CallSpec& call) {
      return needs_probes(*work.engine_of(call), call.policy, query_class);
    };
    if (std::ranges::any_of(work.job().calls, lacks)) load += ProbeSet::expected_load(work.engine(), query_class);
  }
  return load;
}

void calibrate(ChunkScorer& work, const std::set<QueryClass>& classes, const ScoreProbes& score) {
  for (CallSpec& call : work.job().calls) {
    const std::shared_ptr<Engine>& engine = work.engine_of(call);
    auto& known = engine->database().calibrations;
    for (const QueryClass query_class : classes) {
      const std::string name = name_for(*engine, call.policy, query_class);
      std::vector<Policy> lacking;
      for (const CallSpec& other : work.job().calls) {
        if (other.engine == call.engine && needs_probes(*engine, other.policy, query_class))
          lacking.push_back(other.policy);
      }
      if (!lacking.empty()) learn(engine, lacking, query_class, score);
      if (!known.contains(name))
        known[name] = fit(*engine, {*engine, query_class}, *kept_trials(*engine, call.policy, query_class));
      unpack(known[name], call.calibrations[query_class]);
    }
    for (const QueryClass query_class : usual_classes(*engine)) {
      if (const auto stored = known.find(name_for(*engine, call.policy, query_class)); stored != known.end())
        unpack(stored->second, call.calibrations[query_class]);
    }
  }
}

runtime::Workload usual_calibration_load(const Engine& engine) {
  runtime::Workload load;
  for (const QueryClass query_class : usual_classes(engine)) load += ProbeSet::expected_load(engine, query_class);
  return load;
}

void calibrate_ahead(runtime::Farm& farm, const Run& run, const std::shared_ptr<store::Database>& database) {
  if (!database->calibrations.empty()) return;
  const auto engine = engines::open_engine(database, {.wants_forward_too = true});
  Policy usual;
  usual.rule = engines::indexer_of(database->method)->settle_rule(std::nullopt);
  for (const QueryClass query_class : usual_classes(*engine)) learn(engine, {usual}, query_class, on_farm(farm, run));
  store::store_calibrations(*database);
}

}  // namespace ncdseq::pipeline
