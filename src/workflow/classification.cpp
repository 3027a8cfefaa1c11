#include "workflow/classification.hpp"

#include "ncdseq/support/log.hpp"

namespace ncdseq::workflow {

Classification::Classification(QuerySet& queries, const store::Database& largest, std::deque<Outcome>& outcomes)
    : queries_(queries), outcomes_(outcomes) {
  std::vector<const neighbours::Caller*> callers;
  callers.reserve(outcomes.size());
  for (const Outcome& outcome : outcomes) callers.push_back(&outcome.caller);
  gathering_ = neighbours::Caller::gathering(largest.catalogue, callers, cells_);
  auto& views = gathering_.view_keys;
  views.clear();
  for (Outcome& outcome : outcomes) {
    auto keys = outcome.caller.nest_in(largest.catalogue);
    outcome.view = std::find(views.begin(), views.end(), keys) - views.begin();
    if (outcome.view == views.size()) views.push_back(std::move(keys));
  }
}

double Classification::disk_bytes() const {
  constexpr double kCheckpointAndResult = 1.4;
  double bytes = 0;
  for (const Outcome& outcome : outcomes_) {
    const auto& catalogue = outcome.database.catalogue;
    const std::uint64_t row = queries_.id_bytes() + 28 + 17 * outcome.k() + 8 * catalogue.labels.columns.size();
    bytes += kCheckpointAndResult * static_cast<double>(row * queries_.count() + 16 * catalogue.segments.size());
  }
  return bytes;
}

void Classification::open_results(const cluster::Workspace& workspace) {
  for (Outcome& outcome : outcomes_) {
    outcome.writer.emplace(outcome.path, workspace.folder(), outcome.provenance, outcome.database.catalogue,
                           store::ResultShape{queries_.count(), outcome.k(), queries_.id_bytes(),
                                              outcome.caller.top_classes(), 0, outcome.accuracies});
  }
}

void Classification::publish_results() {
  for (Outcome& outcome : outcomes_) {
    if (outcome.writer) outcome.writer->publish();
    log::note("wrote {}", outcome.path);
  }
}

neighbours::Rows Classification::rows_of(const neighbours::Batch& batch, Outcome& outcome) const {
  neighbours::Rows rows;
  for (std::size_t index = 0; index < batch.queries().size(); ++index) {
    const neighbours::Verdict& verdict = outcome.caller.call(batch, index, outcome.view, cells_);
    rows.add_query(batch.queries()[index]);
    rows.distances.push_back(verdict.distance);
    for (std::size_t place = 0; place < outcome.k(); ++place) {
      const neighbours::Hit hit = place < verdict.hits.size() ? verdict.hits[place] : neighbours::Hit{};
      rows.hit_references.push_back(hit.found() ? static_cast<std::int64_t>(hit.reference) : -1);
      rows.hit_distances.push_back(hit.found() ? hit.distance : NAN);
      rows.hit_reversed.push_back(hit.reversed);
    }
    rows.calls.insert(rows.calls.end(), verdict.calls.begin(), verdict.calls.end());
    rows.top_shares.insert(rows.top_shares.end(), verdict.top_shares.begin(), verdict.top_shares.end());
    const QueryClass query_class = class_of(outcome.database, rows.lengths[2 * index], rows.lengths[2 * index + 1]);
    outcome.calibration.add_confidences(outcome.policy_number, query_class, verdict, rows.confidences);
  }
  return rows;
}

Bytes Classification::conclude(const neighbours::Batch& batch, std::uint64_t /*first_query*/) {
  Bytes conclusion;
  for (Outcome& outcome : outcomes_) conclusion += pack(rows_of(batch, outcome));
  return conclusion;
}

void Classification::deliver(std::string_view conclusion) {
  neighbours::Rows rows;
  for (Outcome& outcome : outcomes_) {
    conclusion = unpack(conclusion, rows);
    if (outcome.writer) outcome.writer->append(rows);
  }
}

}  // namespace ncdseq::workflow
