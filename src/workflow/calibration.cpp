#include "ncdseq/workflow/calibration.hpp"

#include <algorithm>
#include <deque>

#include "distance/gzip/deflate_format.hpp"
#include "ncdseq/workflow/plan.hpp"
#include "workflow/probes.hpp"

namespace ncdseq::workflow {
namespace {

using neighbours::Trial;
using Trials = std::vector<std::vector<Trial>>;  // At [(copy * policies + policy) * columns + column].

/// Hides the last bits, in which maths libraries may differ.
constexpr double kConfidenceSteps = 10'000;

/// Classifies probes under each policy and in each view, and notes which calls were right. There may be several
/// `copies` of the views, each with trials of its own.
class ProbeTrials final : public cluster::GridClient {
 public:
  ProbeTrials(const reference::Catalogue& catalogue, const ProbeSet& probes,
              const std::vector<neighbours::Policy>& policies, std::size_t copies = 1)
      : labels_(catalogue.labels),
        probes_(probes),
        copies_(copies),
        trials_(copies * policies.size() * labels_.columns.size()) {
    std::vector<const neighbours::Caller*> callers;
    callers.reserve(policies.size());
    for (neighbours::Policy policy : policies) {
      // Only a vote looks beyond the neighbours that the signs are read from.
      if (policy.rule != neighbours::Rule::kVote) policy.k = std::min(policy.k, neighbours::kSignNeighbours);
      callers.push_back(&callers_.emplace_back(catalogue, policy));
    }
    gathering_ = neighbours::Caller::gathering(catalogue, callers, cells_);
    gathering_.view_keys = repeated(probes.view_keys());
  }

  [[nodiscard]] const neighbours::Gathering& gathering() const { return gathering_; }
  [[nodiscard]] const Trials& trials() const { return trials_; }

  bool next(neighbours::Query& query) override {
    if (given_ == probes_.probes().size()) return false;
    query = probes_.probes()[given_++].query;
    query.view_keys = repeated(query.view_keys);
    return true;
  }

  Bytes conclude(const neighbours::Batch& batch, std::uint64_t first_query) override {
    Trials trials(trials_.size());
    const std::size_t views = probes_.view_keys().size();
    for (std::size_t query = 0; query < batch.queries().size(); ++query) {
      const Probe& probe = probes_.probes()[first_query + query];
      for (std::size_t view = 0; view < (probe.decoy ? 1 : views); ++view) {
        const auto weight = static_cast<float>(probe.decoy ? ProbeSet::kDecoyWeight : probes_.view_weights()[view]);
        for (std::size_t set = 0; set < copies_ * callers_.size(); ++set) {
          const std::size_t first_view = set / callers_.size() * views;
          judge(callers_[set % callers_.size()].call(batch, query, first_view + view, cells_), probe, weight,
                &trials[set * labels_.columns.size()]);
        }
      }
    }
    return pack(trials);
  }

  void deliver(std::string_view conclusion) override {
    const auto added = unpacked<Trials>(conclusion);
    for (std::size_t i = 0; i < added.size(); ++i)
      trials_[i].insert(trials_[i].end(), added[i].begin(), added[i].end());
  }

 private:
  template <class T>
  [[nodiscard]] std::vector<T> repeated(const std::vector<T>& by_view) const {
    std::vector<T> all;
    for (std::size_t copy = 0; copy < copies_; ++copy) all.insert(all.end(), by_view.begin(), by_view.end());
    return all;
  }

  void judge(const neighbours::Verdict& verdict, const Probe& probe, float weight, std::vector<Trial>* columns) const {
    const auto truth = labels_.row(probe.label_row);
    for (std::size_t column = 0; column < truth.size() && verdict.most_confidence > 0; ++column) {
      if (verdict.calls[column] == labels::kNone || truth[column] == labels::kNone) continue;
      const bool right = !probe.decoy && verdict.calls[column] == truth[column];
      columns[column].push_back({verdict.signs[column], weight, right ? 1.0F : 0.0F});
    }
  }

  const labels::Labels& labels_;
  const ProbeSet& probes_;
  std::size_t copies_;
  std::deque<neighbours::Caller> callers_;
  neighbours::Cells cells_;
  neighbours::Gathering gathering_;
  Trials trials_;
  std::size_t given_ = 0;
};

Trials run_probes(cluster::Farm& farm, const cluster::Workspace& workspace, const store::Database& database,
                  QueryClass query_class, const distance::Scoring& scoring, cluster::GridPlan plan,
                  ProbeTrials& client) {
  plan.stage = "calibrating";
  plan.checkpoint =
      fmt::format("calibration-{:016x}-{}x{}", database.layout.digest, query_class.pieces, query_class.length);
  plan.load = ProbeSet::expected_load(database, query_class);
  cluster::run_grid(farm, workspace, {database.layout, scoring, client.gathering()}, plan, client);
  return client.trials();
}

/// Single reads, or whole genes.
QueryClass usual_class(const store::Database& database) { return class_of(database, 1, 0); }

/// Raise the number whenever probes, views or signs change, so that the trials in older files are passed over.
std::string kept_name(bool both_strands) { return both_strands ? "nearest_both_1" : "nearest_forward_1"; }

}  // namespace

std::uint64_t pairs_to_calibrate_ahead(const store::Database& database) {
  constexpr double kLeastBases = 1e9;  // That the probes meet: about a third of a second for each strand.
  const auto& catalogue = database.catalogue;
  if (database.method != distance::Method::kGzip || catalogue.labels.from_ids) return 0;
  const std::uint64_t probes = ProbeSet::expected_load(database, usual_class(database)).pieces;
  const bool is_slow = static_cast<double>(probes) * static_cast<double>(catalogue.base_count()) >= kLeastBases;
  // Whole genomes go to zlib, and are as a rule a mistake that `classify` warns of.
  const bool are_short = catalogue.base_count() / catalogue.reference_count() <= distance::gzip::kWindowBytes;
  return is_slow && are_short ? probes * catalogue.reference_count() : 0;
}

void calibrate_ahead(cluster::Farm& farm, const Run& run, store::Database& database) {
  if (!database.trials.empty()) return;
  const ProbeSet probes(database, usual_class(database));
  ProbeTrials client(database.catalogue, probes, {neighbours::Policy{}}, 2);
  Planner planner(farm, database, true, client.gathering(), run.options().tuning);
  planner.time_on({});
  distance::Scoring scoring = planner.job().scoring;
  scoring.keep_forward = true;
  const Trials trials =
      run_probes(farm, run.workspace(), database, usual_class(database), scoring, planner.plan({}), client);
  const auto forward = trials.begin() + std::ssize(trials) / 2;
  store::keep_trials(database,
                     {{kept_name(true), {trials.begin(), forward}}, {kept_name(false), {forward, trials.end()}}});
}

const Trials* Calibration::kept(QueryClass query_class, bool both_strands) const {
  const auto is_usual = [](const auto& policy) {
    return policy.rule == neighbours::Rule::kNearest && !policy.all_ranks;
  };
  const auto found = database_.trials.find(kept_name(both_strands));
  const bool serves = found != database_.trials.end() && query_class == usual_class(database_) &&
                      std::all_of(policies_.begin(), policies_.end(), is_usual);
  return serves ? &found->second : nullptr;
}

std::size_t Calibration::add_policy(const neighbours::Policy& policy) {
  const std::size_t place = std::find(policies_.begin(), policies_.end(), policy) - policies_.begin();
  if (place == policies_.size()) policies_.push_back(policy);
  return place;
}

cluster::Load Calibration::load(const std::set<QueryClass>& classes, bool both_strands) const {
  cluster::Load load;
  for (const QueryClass query_class : classes) {
    if (needs(query_class) && kept(query_class, both_strands) == nullptr)
      load += ProbeSet::expected_load(database_, query_class);
  }
  return load;
}

void Calibration::learn(cluster::Farm& farm, const cluster::Workspace& workspace, const distance::Scoring& scoring,
                        const cluster::GridPlan& plan, const std::set<QueryClass>& classes) {
  for (const QueryClass query_class : classes) {
    if (!needs(query_class)) continue;
    const ProbeSet probes(database_, query_class);
    const auto fit = [&](const Trials& columns) {
      const std::size_t width = database_.catalogue.labels.columns.size();
      for (std::size_t first = 0; first < columns.size(); first += width)
        accuracies_[query_class].push_back(
            probes.accuracies(database_.catalogue, std::span(columns).subspan(first, width)));
      for (const auto& trials : columns) models_[query_class].emplace_back(trials);
    };
    if (const Trials* trials = kept(query_class, scoring.both_strands)) {
      for (std::size_t policy = 0; policy < policies_.size(); ++policy) fit(*trials);
      continue;
    }
    ProbeTrials client(database_.catalogue, probes, policies_);
    fit(run_probes(farm, workspace, database_, query_class, scoring, plan, client));
  }
}

void Calibration::add_confidences(std::size_t policy, QueryClass query_class, const neighbours::Verdict& verdict,
                                  std::vector<float>& out) const {
  const auto models = models_.find(query_class);
  const std::size_t columns = verdict.calls.size();
  double above = verdict.most_confidence;
  for (std::size_t column = 0; column < columns; ++column) {
    if (verdict.calls[column] == labels::kNone || models == models_.end()) {
      out.push_back(NAN);
      continue;
    }
    if (column >= database_.catalogue.labels.lineage_depth) above = verdict.most_confidence;
    above = std::min(above, models->second[policy * columns + column](verdict.signs[column]));
    out.push_back(static_cast<float>(std::round(above * kConfidenceSteps) / kConfidenceSteps));
  }
}

}  // namespace ncdseq::workflow
