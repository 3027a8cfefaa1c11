#include "ncdseq/workflow/calibration.hpp"

#include <algorithm>
#include <deque>

#include "ncdseq/workflow/plan.hpp"
#include "workflow/probes.hpp"

namespace ncdseq::workflow {
namespace {

using neighbours::Trial;
using Trials = std::vector<std::vector<Trial>>;  // At [policy * columns + column].

constexpr double kDecoyWeight = 0.6;
/// Hides the last bits, in which maths libraries may differ.
constexpr double kConfidenceSteps = 10'000;

/// Classifies probes under each policy and in each view, and notes which calls were right.
class ProbeTrials final : public cluster::GridClient {
 public:
  ProbeTrials(const reference::Catalogue& catalogue, const ProbeSet& probes,
              const std::vector<neighbours::Policy>& policies)
      : labels_(catalogue.labels), probes_(probes), trials_(policies.size() * labels_.columns.size()) {
    std::vector<const neighbours::Caller*> callers;
    callers.reserve(policies.size());
    for (const auto& policy : policies) callers.push_back(&callers_.emplace_back(catalogue, policy));
    gathering_ = neighbours::Caller::gathering(catalogue, callers, cells_);
    gathering_.view_keys = probes.view_keys();
  }

  [[nodiscard]] const neighbours::Gathering& gathering() const { return gathering_; }
  [[nodiscard]] const Trials& trials() const { return trials_; }

  bool next(neighbours::Query& query) override {
    if (given_ == probes_.probes().size()) return false;
    query = probes_.probes()[given_++].query;
    return true;
  }

  Bytes conclude(const neighbours::Batch& batch, std::uint64_t first_query) override {
    Trials trials(trials_.size());
    for (std::size_t query = 0; query < batch.queries().size(); ++query) {
      const Probe& probe = probes_.probes()[first_query + query];
      for (std::size_t view = 0; view < (probe.decoy ? 1 : gathering_.views()); ++view) {
        const auto weight = static_cast<float>(probe.decoy ? kDecoyWeight : probes_.view_weights()[view]);
        for (std::size_t policy = 0; policy < callers_.size(); ++policy) {
          judge(callers_[policy].call(batch, query, view, cells_), probe, weight,
                &trials[policy * labels_.columns.size()]);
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
  std::deque<neighbours::Caller> callers_;
  neighbours::Cells cells_;
  neighbours::Gathering gathering_;
  Trials trials_;
  std::size_t given_ = 0;
};

}  // namespace

std::size_t Calibration::add_policy(const neighbours::Policy& policy) {
  const std::size_t place = std::find(policies_.begin(), policies_.end(), policy) - policies_.begin();
  if (place == policies_.size()) policies_.push_back(policy);
  return place;
}

cluster::Load Calibration::load(const std::set<QueryClass>& classes) const {
  cluster::Load load;
  for (const QueryClass query_class : classes) {
    if (needs(query_class)) load += ProbeSet::expected_load(database_, query_class);
  }
  return load;
}

void Calibration::learn(cluster::Farm& farm, const cluster::Workspace& workspace, const distance::Scoring& scoring,
                        cluster::GridPlan plan, const std::set<QueryClass>& classes) {
  for (const QueryClass query_class : classes) {
    if (!needs(query_class)) continue;
    const ProbeSet probes(database_, query_class);
    ProbeTrials client(database_.catalogue, probes, policies_);
    plan.stage = "calibrating";
    plan.checkpoint =
        fmt::format("calibration-{:016x}-{}x{}", database_.layout.digest, query_class.pieces, query_class.length);
    plan.load = ProbeSet::expected_load(database_, query_class);
    cluster::run_grid(farm, workspace, {database_.layout, scoring, client.gathering()}, plan, client);
    for (const auto& trials : client.trials()) models_[query_class].emplace_back(trials);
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
