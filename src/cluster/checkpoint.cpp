#include "cluster/checkpoint.hpp"

#include <filesystem>

#include "ncdseq/support/log.hpp"
#include "ncdseq/support/sealed_file.hpp"

namespace ncdseq::cluster {

Checkpoint::Checkpoint(const Workspace& workspace, const std::string& stage)
    : journal_(workspace.path(stage + ".journal"), workspace.key()),
      snapshot_path_(workspace.path(stage + ".snapshot")),
      key_(workspace.key()) {
  const auto snapshot = read_sealed(snapshot_path_);
  if (snapshot && snapshot->starts_with(pack(key_))) {
    for (auto rest = std::string_view(*snapshot).substr(sizeof key_); !rest.empty();)
      rest = unpack(rest, saved_.emplace_back());
  } else if (std::filesystem::exists(snapshot_path_)) {
    log::warning("{}: the checkpoint is damaged: its part of the work is computed again", snapshot_path_);
  }
}

void Checkpoint::commit(const std::deque<OpenBatch>& open) {
  journal_.sync();
  SealedWriter snapshot(snapshot_path_);
  snapshot.write(pack(key_));
  for (const OpenBatch& each : open) {
    if (each.has_evidence) snapshot.write(pack(Saved{each.queries, pack(each.strips, each.batch.evidence)}));
  }
  for (const Saved& not_reached : saved_) snapshot.write(pack(not_reached));
  snapshot.seal();
}

std::pair<std::uint64_t, bool> Checkpoint::required_end(std::uint64_t first_query) {
  while (!saved_.empty() && saved_.front().queries.begin < first_query) saved_.pop_front();
  if (saved_.empty()) return {UINT64_MAX, false};
  const Range next = saved_.front().queries;
  return next.begin == first_query ? std::pair(next.end, true) : std::pair(next.begin, false);
}

void Checkpoint::restore(OpenBatch& batch) {
  unpack(saved_.front().state, batch.strips, batch.batch.evidence);
  saved_.pop_front();
  batch.has_evidence = true;
  for (OpenStrip& strip : batch.strips) {
    strip.waiting.insert(strip.waiting.end(), strip.handed_out.begin(), strip.handed_out.end());
    strip.handed_out.clear();
  }
}

}  // namespace ncdseq::cluster
