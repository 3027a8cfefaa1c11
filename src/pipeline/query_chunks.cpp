#include "pipeline/query_chunks.hpp"

#include "ncdseq/runtime/stop.hpp"
#include "ncdseq/support/hash.hpp"

namespace ncdseq::pipeline {

using runtime::Position;
using sequence::Extent;

void check_lane(const sequence::QueryFiles& files, std::size_t lane) {
  sequence::LaneReader reader(files, lane);
  reader.divert_long_records([](std::string_view /*bases*/) { runtime::stop_if_asked(); });
  for (sequence::Query query; reader.next(query);) {
    if (reader.readers()[0].records_read() % 4096 == 0) runtime::stop_if_asked();
  }
}

QueryChunks::QueryChunks(const sequence::QueryFiles& files, const Workspace& workspace, Shard shard,
                         std::optional<Subsample> subsample)
    : files_(files),
      spill_prefix_(workspace.path(fmt::format("{}text-", Workspace::kCopyPrefix))),
      subsample_(subsample) {
  for (std::size_t lane = 0; lane < files.lane_count(); ++lane)
    lane_starts_.push_back(lane_starts_.back() +
                           std::max<std::uint64_t>(FileStamp::of(files.lane(lane)[0].path).size, 1));
  const std::uint64_t total = lane_starts_.back();
  const auto boundary = [&](std::uint64_t shards) {
    return total / shard.count * shards + total % shard.count * shards / shard.count;
  };
  bytes_ = {boundary(shard.index - 1), boundary(shard.index)};
}

template <class Step>
auto QueryChunks::explaining_faults(Step step) {
  try {
    return step();
  } catch (const sequence::DamagedData&) {
    cutter_.reset();
    check_lane(files_, lane_);
    throw;
  }
}

void QueryChunks::open_lane() {
  const Range lane{lane_starts_[lane_], lane_starts_[lane_ + 1]};
  sequence::LaneCutter::Options options;
  options.file_bytes.begin = bytes_.begin < lane.end ? bytes_.begin - std::min(bytes_.begin, lane.begin) : UINT64_MAX;
  if (bytes_.end < lane.end) options.file_bytes.end = bytes_.end - lane.begin;
  options.spill_prefix = spill_prefix_;
  options.on_progress = runtime::stop_if_asked;
  options.check_lane = [this] { check_lane(files_, lane_); };
  if (subsample_)
    options.keeps_next = [this] { return hash_pair(subsample_->seed, queries_passed_++) <= subsample_->largest_hash; };
  cutter_ = sequence::LaneCutter::open(files_, lane_, std::move(options));
}

std::optional<Position> QueryChunks::position() {
  return explaining_faults([&]() -> std::optional<Position> {
    for (; lane_starts_[lane_] < bytes_.end; cutter_.reset(), ++lane_) {
      // A subsample goes by the queries' numbers, so the lanes before the shard's are counted too.
      if (lane_starts_[lane_ + 1] <= bytes_.begin && !subsample_) continue;
      if (!cutter_) open_lane();
      if (!cutter_->is_done()) return Position{lane_, cutter_->offset()};
    }
    return std::nullopt;
  });
}

runtime::Chunk QueryChunks::cut(runtime::Workload wanted, Position limit) {
  sequence::Allowance allowance{static_cast<double>(wanted.rows), static_cast<double>(wanted.letters)};
  runtime::Chunk chunk{{position().value(), {}}, {}};
  runtime::Span& span = chunk.span;
  // A chunk may hold many small files. It spans no empty one, which a later attempt might find filled.
  for (std::optional<Position> next = span.begin; next && *next < limit; next = position()) {
    if (!chunk.description.empty() && (allowance.is_spent() || next->part != span.end.part + 1)) break;
    explaining_faults([&] {
      const double begin = cutter_->file_offset();
      chunk.description += pack(cutter_->cut(allowance, limit.part == lane_ ? limit.offset : Extent::kEndOfLane));
      span.end = {lane_, cutter_->offset()};
      span.share += (cutter_->file_offset() - begin) / static_cast<double>(bytes_.size());
    });
  }
  return chunk;
}

void QueryChunks::skip_to(Position end) {
  while (position().value_or(end) < end)
    explaining_faults([&] { cutter_->skip_to(end.part == lane_ ? end.offset : Extent::kEndOfLane); });
}

}  // namespace ncdseq::pipeline
