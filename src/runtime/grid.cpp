// Rank 0's side of a grid. It holds no row, only what each open chunk has left to do and who has evidence for it.

#include "ncdseq/runtime/grid.hpp"

#include <set>
#include <unordered_map>

#include "runtime/feeder.hpp"
#include "runtime/grid_protocol.hpp"
#include "runtime/shard_queues.hpp"

namespace ncdseq::runtime {
namespace {

/// Strips do not shrink with the tiles below this: short ones are scored slowly.
constexpr double kShortestStripSeconds = 0.1;
/// Another rank helps with a chunk only if a second of its work is left for so much evidence to hand over. Sums over
/// many groups therefore stay with their owner, unless the queries are few.
constexpr double kEvidenceBytesPerSecond = 8 << 20;
/// Bounds what an owner holds of others' evidence.
constexpr std::size_t kMostHandOvers = 16;

struct ChunkState {
  Chunk chunk;
  int owner = 0;
  std::vector<Strip> strips{};  ///< Those with tiles waiting; the last is next.
  double waiting_cost = 0;
  std::uint64_t rows = 0;
  RowSet settled{};
  std::set<int> helpers{};
  std::set<int> ranks_to_reduce{};  ///< They have evidence that the owner lacks.
  std::set<int> ranks_due{};        ///< And those of them whose turn has come.
  std::size_t tiles_out = 0;
  std::size_t errands_out = 0;
  bool is_unsaved = false;
  bool is_save_due = false;
  Stopwatch age{};
};

}  // namespace

class GridSchedule final : public Schedule {
 public:
  GridSchedule(const Farm& farm, const CostModel& costs, const GridPlan& plan, ChunkSource& source,
               Checkpoint& checkpoint)
      : farm_(farm),
        costs_(costs),
        plan_(plan),
        checkpoint_(checkpoint),
        pace_(plan, costs, farm.total_threads()),
        feeder_(source, checkpoint, pace_, farm.total_threads() + 1),
        ranks_(farm.ranks()) {
    if (plan.shards_have_owners) shard_queues_.emplace(costs, farm.node_of_rank());
    double finished = 0;
    double partly = 0;
    for (const auto& [begin, entry] : checkpoint.entries())
      (entry.conclusion ? finished : partly) += entry.span.share * entry.done;
    pace_.resume(finished, partly);
  }

  std::optional<Order> next(int rank, std::size_t /*threads*/) override {
    if (shard_queues_) return next_by_shard(rank);
    if (const auto& own = ranks_[rank].with_tiles; !own.empty()) return cut_tile(open_.at(*own.begin()), rank);
    if (auto chunk = feeder_.take()) return start(std::move(*chunk), rank);
    ChunkState* state = feeder_.is_exhausted() ? chunk_to_help(rank) : nullptr;
    return state != nullptr ? std::optional(cut_tile(*state, rank)) : std::nullopt;
  }

  std::optional<Errand> next_errand() override {
    if (errands_.empty()) return std::nullopt;
    Errand errand = std::move(errands_.back());
    errands_.pop_back();
    return errand;
  }

  void finished(std::uint64_t id, std::string_view result, double thread_seconds) override {
    const auto [begin, rank, action, tile] = out_.extract(id).mapped();
    GridReply reply;
    const std::string_view body = unpack(result, reply);
    if (reply.outcome == GridReply::kAbandoned) return;  // The run is stopping.
    pace_.finished(reply.cost, reply.cells, thread_seconds);
    pace_.report(false);
    if (shard_queues_ && action == GridRequest::kScore) shard_queues_->finished(begin, tile);
    if (!open_.contains(begin)) return;
    ChunkState& state = open_.at(begin);
    if (reply.outcome == GridReply::kConcluded) return close(state, body);
    if (reply.outcome == GridReply::kDeferred) deferral_ = body;
    if (action == GridRequest::kStart) take_strips(state, std::move(reply.strips));
    if (action == GridRequest::kSave) checkpoint_.note_snapshot(state.chunk.span);
    if (action > GridRequest::kScore) {
      --state.errands_out;
    } else {
      --state.tiles_out;
      state.settled.add(reply.settled);
      state.is_unsaved = reply.outcome == GridReply::kOpen;
      if (rank != state.owner) state.ranks_to_reduce.insert(rank);
      const bool has_tiles = !state.strips.empty() || (shard_queues_ && shard_queues_->has_tiles_of(begin));
      if (!has_tiles && state.tiles_out == 0) state.ranks_due.merge(std::exchange(state.ranks_to_reduce, {}));
    }
    send_due_errands(state);
  }

  void tick() override {
    if (since_commit_.seconds() >= plan_.tuning.checkpoint_seconds) commit(plan_.tuning.checkpoint_seconds / 4);
  }
  void save() override { commit(0); }
  [[nodiscard]] bool expects_more() const override { return !feeder_.is_exhausted() || !open_.empty(); }
  [[nodiscard]] bool is_paused() const override { return deferral_.has_value(); }
  [[nodiscard]] std::size_t slices_ahead() const override { return 1; }

  /// After a job, whose ranks have let go of their chunks.
  std::optional<Bytes> end_job() {
    for (auto state = open_.rbegin(); state != open_.rend(); ++state) {
      pace_.started(-state->second.chunk.span.share);
      pace_.add_waiting(-state->second.waiting_cost);
      feeder_.put_back(std::move(state->second.chunk));
    }
    open_.clear();
    if (shard_queues_) shard_queues_->clear();
    ranks_.assign(ranks_.size(), {});
    if (!deferral_) pace_.report(true);
    return std::exchange(deferral_, std::nullopt);
  }

 private:
  struct RankState {
    std::set<Position> with_tiles;  ///< Of its own chunks.
    std::vector<Position> to_forget;
  };
  struct TaskOut {
    Position chunk;
    int rank;
    GridRequest::Action action;
    Tile tile;
  };

  std::uint64_t enter(const ChunkState& state, int rank, GridRequest::Action action, Tile tile = {}) {
    out_[++last_id_] = {state.chunk.span.begin, rank, action, tile};
    return last_id_;
  }

  Order make_order(ChunkState& state, int rank, GridRequest request, bool with_description) {
    constexpr std::size_t kRoomForHeaders = 1024;
    ++state.tiles_out;
    request.finished_chunks = std::exchange(ranks_[rank].to_forget, {});
    request.settled = state.settled;
    Bytes message = pack(request);
    if (with_description) {
      message.reserve(state.chunk.description.size() + kRoomForHeaders);
      message += state.chunk.description;
    }
    return {enter(state, rank, request.action, request.tile), 1, std::move(message)};
  }

  Order start(Chunk chunk, int rank) {
    const Span span = chunk.span;
    const double tile_cost = pace_.tile_cost();
    pace_.started(span.share);
    const GridTuning& tuning = plan_.tuning;
    // Where other threads would stand idle meanwhile, the strips come back soon.
    const bool may_take_long = pace_.has_chunks_for_all() || farm_.total_threads() == 1;
    const GridRequest::Sizes sizes{tuning.tile_rows + tuning.tile_columns > 0 ? 0 : 2 * tile_cost,
                                   std::max(tile_cost, pace_.cost_of(kShortestStripSeconds)),
                                   may_take_long ? tile_cost : pace_.least_tile_cost(),
                                   tuning.tile_rows,
                                   tuning.tile_columns,
                                   shard_queues_ ? 1U : 0U};
    ChunkState& state = open_.emplace(span.begin, ChunkState{std::move(chunk), rank}).first->second;
    return make_order(state, rank, {GridRequest::kStart, span, {}, sizes, checkpoint_.entries().contains(span.begin)},
                      true);
  }

  void take_strips(ChunkState& state, std::vector<Strip> strips) {
    if (shard_queues_) shard_queues_->add(state.chunk.span.begin, strips);
    for (auto strip = strips.rbegin(); strip != strips.rend(); ++strip) {
      state.rows += strip->rows.size();
      state.waiting_cost += strip->waiting_cost(costs_);
      if (!strip->waiting.empty() && !shard_queues_) state.strips.push_back(std::move(*strip));
    }
    pace_.add_waiting(state.waiting_cost);
    if (!state.strips.empty()) ranks_[state.owner].with_tiles.insert(state.chunk.span.begin);
  }

  Order cut_tile(ChunkState& state, int rank) {
    Strip& strip = state.strips.back();
    const Tile tile = strip.take_tile(costs_, pace_.tile_cost(), plan_.tuning.tile_columns);
    const double cost = costs_.cost(strip.load, tile.columns);
    if (strip.waiting.empty()) state.strips.pop_back();
    if (state.strips.empty()) ranks_[state.owner].with_tiles.erase(state.chunk.span.begin);
    return order_tile(state, rank, tile, cost);
  }

  Order order_tile(ChunkState& state, int rank, Tile tile, double cost) {
    state.waiting_cost -= cost;
    pace_.add_waiting(-cost);
    const bool is_new_to_rank = rank != state.owner && state.helpers.insert(rank).second;
    return make_order(state, rank, {GridRequest::kScore, state.chunk.span, tile}, is_new_to_rank);
  }

  /// Every node meets every chunk, so one that runs ahead must not open more than keep all threads fed.
  std::optional<Order> next_by_shard(int rank) {
    if (const auto waiting = shard_queues_.value().take(rank))
      return order_tile(open_.at(waiting->chunk), rank, waiting->tile, waiting->cost);
    if (open_.size() > 3 * farm_.total_threads() / costs_.shards() + 1) return std::nullopt;
    auto chunk = feeder_.take();
    return chunk ? std::optional(start(std::move(*chunk), rank)) : std::nullopt;
  }

  /// One that the rank has open already, or else the one with the most work for each of its ranks.
  ChunkState* chunk_to_help(int rank) {
    ChunkState* best = nullptr;
    double most = 0;
    for (auto& [begin, state] : open_) {
      if (state.strips.empty()) continue;
      if (state.helpers.contains(rank)) return &state;
      const double cost = state.waiting_cost / static_cast<double>(1 + state.helpers.size());
      const auto evidence_bytes = static_cast<double>(state.rows * plan_.evidence_bytes_per_row);
      if (cost > most && cost > pace_.cost_of(evidence_bytes / kEvidenceBytesPerSecond)) {
        best = &state;
        most = cost;
      }
    }
    return best;
  }

  /// A snapshot waits for the evidence that was due when it was asked for.
  void send_due_errands(ChunkState& state) {
    const auto send = [&](int rank, GridRequest::Action action, std::optional<int> forward_to) {
      ++state.errands_out;
      errands_.push_back({enter(state, rank, action), rank, pack(GridRequest{action, state.chunk.span}), forward_to});
    };
    while (!state.ranks_due.empty() && state.errands_out < kMostHandOvers)
      send(state.ranks_due.extract(state.ranks_due.begin()).value(), GridRequest::kHandOver, state.owner);
    if (state.errands_out == 0 && std::exchange(state.is_save_due, false))
      send(state.owner, GridRequest::kSave, std::nullopt);
  }

  void close(const ChunkState& state, std::string_view sealed_block) {
    plan_.check_inputs(false);
    checkpoint_.append(sealed_block);
    has_new_blocks_ = true;
    const Position begin = state.chunk.span.begin;
    for (const int helper : state.helpers) ranks_[helper].to_forget.push_back(begin);
    open_.erase(begin);
  }

  /// Chunks younger than `least_age` seconds are left for the next time, by when most are finished.
  void commit(double least_age) {
    since_commit_ = {};
    plan_.check_inputs(true);
    if (std::exchange(has_new_blocks_, false)) checkpoint_.commit();
    for (auto& [begin, state] : open_) {
      if (state.age.seconds() < least_age || !std::exchange(state.is_unsaved, false)) continue;
      state.is_save_due = true;
      state.ranks_due.merge(std::exchange(state.ranks_to_reduce, {}));
      send_due_errands(state);
    }
  }

  const Farm& farm_;
  const CostModel& costs_;
  const GridPlan& plan_;
  Checkpoint& checkpoint_;
  Pace pace_;
  Feeder feeder_;
  std::optional<ShardQueues> shard_queues_;
  std::map<Position, ChunkState> open_;
  std::vector<RankState> ranks_;
  std::unordered_map<std::uint64_t, TaskOut> out_;
  std::vector<Errand> errands_;
  std::uint64_t last_id_ = 0;
  std::optional<Bytes> deferral_;
  Stopwatch since_commit_;
  bool has_new_blocks_ = false;
};

Grid::Grid(Farm& farm, const CostModel& costs, const GridPlan& plan, ChunkSource& source, Checkpoint& checkpoint)
    : farm_(farm),
      checkpoint_(checkpoint),
      schedule_(std::make_unique<GridSchedule>(farm, costs, plan, source, checkpoint)) {}

Grid::~Grid() = default;

std::optional<Bytes> Grid::run(const std::string& kind, const Bytes& job, std::shared_ptr<GridWork> own_work) {
  farm_.run(kind, pack(checkpoint_.name()) + job, *schedule_,
            make_grid_worker(std::move(own_work), checkpoint_.name()));
  checkpoint_.commit();
  return schedule_->end_job();
}

}  // namespace ncdseq::runtime
