// A rank's side of a grid: it holds the chunks that it owns or helps with.

#include <cmath>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "ncdseq/runtime/grid.hpp"
#include "ncdseq/runtime/stop.hpp"
#include "ncdseq/support/sealed_file.hpp"
#include "runtime/grid_protocol.hpp"

namespace ncdseq::runtime {
namespace {

struct HeldChunk {
  std::mutex mutex;  ///< Guards the rest, and is free while tiles are scored.
  std::condition_variable opened;
  std::exception_ptr failure;  ///< Of the opening.
  std::unique_ptr<OpenChunk> rows;
  std::vector<Strip> strips;
  Coverage covered;
  bool is_owned = false;
};

class GridWorker final : public SerialService {
 public:
  GridWorker(std::shared_ptr<GridWork> work, CheckpointName checkpoint)
      : work_(std::move(work)), costs_(work_->costs()), checkpoint_(std::move(checkpoint)) {}

 private:
  Bytes run(std::string_view message, std::size_t thread) override {
    try {
      return answer(message, thread);
    } catch (const Abandoned&) {
      return pack(GridReply{GridReply::kAbandoned});
    }
  }

  Bytes answer(std::string_view message, std::size_t thread) {
    GridRequest request;
    const std::string_view body = unpack(message, request);
    for (const Position finished : request.finished_chunks) forget(finished);
    const auto chunk = find(request.span.begin, request.action <= GridRequest::kScore);
    // The chunk's conclusion may overtake an errand.
    if (!chunk && request.action == GridRequest::kHandOver)
      return pack(GridRequest{GridRequest::kMerge, request.span}, Coverage{});
    if (!chunk) return pack(GridReply{});
    switch (request.action) {
      case GridRequest::kStart:
        return start(*chunk, request, body, thread);
      case GridRequest::kScore:
        if (!body.empty()) open_rows(*chunk, body);
        return score(*chunk, request.span, {request.tile}, {.settled = request.settled}, thread);
      case GridRequest::kHandOver:
        return hand_over(*chunk, request.span);
      case GridRequest::kMerge:
        return merge(*chunk, request.span, body, thread);
      default:
        return save(*chunk, request.span);
    }
  }

  std::shared_ptr<HeldChunk> find(Position begin, bool may_be_new) {
    const std::lock_guard lock(mutex_);
    if (may_be_new && !chunks_.contains(begin)) chunks_[begin] = std::make_shared<HeldChunk>();
    return chunks_.contains(begin) ? chunks_[begin] : nullptr;
  }

  void forget(Position begin) {
    const std::lock_guard lock(mutex_);
    chunks_.erase(begin);
  }

  /// Only a rank's first tile of a chunk brings the description, and its next may already be waiting.
  void open_rows(HeldChunk& chunk, std::string_view description) {
    const std::lock_guard lock(chunk.mutex);
    chunk.opened.notify_all();
    try {
      chunk.rows = work_->open(description);
    } catch (...) {
      chunk.failure = std::current_exception();
      throw;
    }
  }

  Bytes start(HeldChunk& chunk, const GridRequest& request, std::string_view description, std::size_t thread) {
    try {
      open_rows(chunk, description);
    } catch (const Deferral& deferral) {
      return pack(GridReply{GridReply::kDeferred}) + deferral.reason;
    }
    const GridRequest::Sizes& sizes = request.sizes;
    chunk.is_owned = true;
    if (!request.has_snapshot || !restore(chunk, request.span))
      chunk.strips = cut_strips(costs_, chunk.rows->row_lengths(), sizes.strip_cost, sizes.tile_rows);
    GridReply reply{.strips = chunk.strips};
    double cost = 0;
    for (const Strip& strip : reply.strips) cost += strip.waiting_cost(costs_);
    const bool is_whole = cost <= sizes.whole_cost;
    std::vector<Tile> tiles;
    for (Strip& strip : reply.strips) {
      while (!strip.waiting.empty() && sizes.scores_nothing == 0 && (is_whole || tiles.empty()))
        tiles.push_back(strip.take_tile(costs_, is_whole ? INFINITY : sizes.first_tile_cost, sizes.tile_columns));
    }
    return score(chunk, request.span, tiles, std::move(reply), thread);
  }

  Bytes score(HeldChunk& chunk, Span span, const std::vector<Tile>& tiles, GridReply reply, std::size_t thread) {
    std::unique_lock lock(chunk.mutex);
    chunk.opened.wait(lock, [&] { return chunk.rows || chunk.failure; });
    if (chunk.failure) std::rethrow_exception(chunk.failure);
    OpenChunk& rows = *chunk.rows;
    for (const Tile& tile : tiles) {
      lock.unlock();
      const std::function<void()> add_evidence = rows.score(tile, reply.settled, thread);
      Workload load;
      for (const std::uint32_t length : rows.row_lengths().subspan(tile.rows.begin, tile.rows.size()))
        load += {1, length};
      reply.cost += costs_.cost(load, tile.columns);
      reply.cells += static_cast<double>(load.rows) * static_cast<double>(tile.columns.size());
      lock.lock();
      add_evidence();
      chunk.covered.add(tile);
    }
    return conclude_if_covered(chunk, span, reply, thread);
  }

  Bytes hand_over(HeldChunk& chunk, Span span) {
    const std::lock_guard lock(chunk.mutex);
    Bytes request = pack(GridRequest{GridRequest::kMerge, span}, std::exchange(chunk.covered, {}));
    request += chunk.rows->pack_evidence();
    chunk.rows->clear_evidence();
    return request;
  }

  Bytes merge(HeldChunk& chunk, Span span, std::string_view body, std::size_t thread) {
    Coverage covered;
    const std::string_view evidence = unpack(body, covered);
    const std::lock_guard lock(chunk.mutex);
    if (covered.area() == 0) return pack(GridReply{});
    chunk.rows->merge_evidence(evidence);
    chunk.covered.add(covered);
    return conclude_if_covered(chunk, span, {}, thread);
  }

  [[nodiscard]] std::uint64_t area_of(const HeldChunk& chunk) const {
    return chunk.rows->row_lengths().size() * costs_.columns().size();
  }

  Bytes conclude_if_covered(HeldChunk& chunk, Span span, const GridReply& reply, std::size_t thread) {
    if (!chunk.is_owned || chunk.covered.area() < area_of(chunk)) return pack(reply);
    chunk.is_owned = false;  // Evidence that is half concluded must not be saved.
    const Bytes block = checkpoint_.seal_block(span, chunk.rows->summary(), chunk.rows->conclude(thread));
    forget(span.begin);
    return pack(GridReply{GridReply::kConcluded, reply.cost, reply.cells}) + block;
  }

  Bytes save(HeldChunk& chunk, Span span) {
    std::unique_lock lock(chunk.mutex);
    if (!chunk.is_owned) return pack(GridReply{});
    const double done = static_cast<double>(chunk.covered.area()) / static_cast<double>(area_of(chunk));
    Bytes snapshot =
        pack(SnapshotHeader{checkpoint_.key, span, done, chunk.rows->summary()}, chunk.strips, chunk.covered);
    snapshot += chunk.rows->pack_evidence();
    lock.unlock();
    write_sealed(checkpoint_.snapshot_path(span.begin), snapshot);
    return pack(GridReply{});
  }

  bool restore(HeldChunk& chunk, Span span) {
    const auto snapshot = read_sealed(checkpoint_.snapshot_path(span.begin));
    SnapshotHeader header;
    const std::string_view state = snapshot ? unpack(*snapshot, header) : "";
    if (header.key != checkpoint_.key || header.summary != chunk.rows->summary()) return false;
    chunk.rows->merge_evidence(unpack(state, chunk.strips, chunk.covered));
    chunk.covered.mark(chunk.strips, costs_.columns());
    return true;
  }

  std::shared_ptr<GridWork> work_;
  const CostModel& costs_;
  const CheckpointName checkpoint_;
  std::mutex mutex_;
  std::map<Position, std::shared_ptr<HeldChunk>> chunks_;
};

}  // namespace

std::unique_ptr<Service> make_grid_worker(std::shared_ptr<GridWork> work, CheckpointName checkpoint) {
  return std::make_unique<GridWorker>(std::move(work), std::move(checkpoint));
}

Services::mapped_type grid_service(const MakeGridWork& make_work) {
  return [make_work](std::string_view job, std::size_t /*threads*/) {
    CheckpointName checkpoint;
    job = unpack(job, checkpoint);
    return make_grid_worker(make_work(job), checkpoint);
  };
}

}  // namespace ncdseq::runtime
