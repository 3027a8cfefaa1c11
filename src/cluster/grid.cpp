#include "ncdseq/cluster/grid.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "cluster/checkpoint.hpp"
#include "cluster/pace.hpp"
#include "ncdseq/cluster/stop.hpp"
#include "ncdseq/support/error.hpp"

namespace ncdseq::cluster {
namespace {

// A batch is large enough to sort its pieces into strips of like length.
constexpr std::size_t kBatchPieces = 8192;
constexpr std::size_t kQueryOverheadBytes = 256;
// Of evidence, unless one cut has more: the allocator reuses only messages of under 32 MiB.
constexpr std::uint64_t kMostTileBytes = 31 << 20;

class GridSchedule final : public Schedule {
 public:
  GridSchedule(const Workspace& workspace, const GridJob& job, const GridPlan& plan, GridClient& client,
               std::size_t total_threads)
      : job_(job),
        plan_(plan),
        client_(client),
        references_(job.layout),
        tiler_(references_, job.scoring.method),
        checkpoint_(workspace, plan.checkpoint),
        pace_(plan, tiler_.cost(plan.load, tiler_.all_references()), total_threads),
        has_model_(distance::learns_model(job.scoring.method)),
        piece_bytes_(neighbours::Evidence::bytes_per_piece(job.gathering)),
        batch_bytes_(std::max(plan.open_bytes / 4, std::min(plan.width * piece_bytes_, plan.open_bytes))) {
    // It is worth halving a strip if it then meets all parts of the model in one tile.
    if (has_model_ && kBatchPieces / 2 * piece_bytes_ <= kMostTileBytes)
      batch_bytes_ = std::min(batch_bytes_, kMostTileBytes);
  }

  void resume() {
    checkpoint_.journal().replay([&](Range queries, std::string_view conclusion) {
      skip(queries.size());
      client_.deliver(conclusion);
      stop_if_asked();
    });
    while (checkpoint_.required_end(next_query_).second && open_batch()) continue;
    pace_.report_resume();
  }

  std::optional<Order> next(std::size_t threads) override {
    for (;;) {
      for (; first_waiting_ < open_.size(); ++first_waiting_) {
        OpenBatch& batch = open_[first_waiting_];
        if (OpenStrip* strip = batch.waiting_strip()) return cut_tile(batch, *strip, threads);
      }
      close_finished_batches();
      if (open_bytes_ >= plan_.open_bytes || !open_batch()) return std::nullopt;
    }
  }

  void finished(std::uint64_t id, std::string_view result, double thread_seconds) override {
    if (plan_.inputs != nullptr) plan_.inputs->require_unchanged();
    const auto [batch, strip, references] = tiles_.extract(id).mapped();
    batch->batch.merge(result, strip->pieces);
    batch->has_evidence = unsaved_ = true;
    --batch->tiles_out;
    std::erase(strip->handed_out, references);
    pace_.finished(tiler_.cost(strip->load, references), static_cast<double>(strip->load.pieces * references.size()),
                   thread_seconds);
    close_finished_batches();
    pace_.report(false);
  }

  void tick() override {
    if (since_commit_.seconds() >= plan_.tuning.checkpoint_seconds) save();
  }

  void save() override {
    if (!std::exchange(unsaved_, false)) return;
    checkpoint_.commit(open_);
    since_commit_ = {};
  }

  // A model's tiles are short beside rank 0's work on a batch, during which it hands nothing out.
  [[nodiscard]] std::size_t slices_ahead() const override { return has_model_ ? 2 : 1; }
  void report_done() const { pace_.report(true); }

 private:
  struct Tile {
    OpenBatch* batch;
    OpenStrip* strip;
    Range references;
  };

  void skip(std::uint64_t count) {
    Load load;
    for (neighbours::Query query; count > 0; --count, ++next_query_) {
      if (!client_.next(query)) refuse("the queries changed during the run");
      load.add(plan_.cutting, neighbours::lengths_of(query));
    }
    pace_.restored(tiler_.cost(load, tiler_.all_references()));
  }

  bool open_batch() {
    if (exhausted_) return false;
    const auto [end, is_saved] = checkpoint_.required_end(next_query_);
    OpenBatch open;
    open.queries = {next_query_, next_query_};
    const auto has_room = [&] { return open.batch.pieces().size() < kBatchPieces && open.bytes < batch_bytes_; };
    while (open.queries.end < end && (is_saved || has_room())) {
      neighbours::Query query;
      exhausted_ = !client_.next(query);
      if (exhausted_) break;
      open.bytes += kQueryOverheadBytes + query.id.size() + query.length();
      open.batch.add(std::move(query), plan_.cutting);
      open.bytes += piece_bytes_ * open.batch.pieces_of(open.queries.end++ - next_query_).size();
    }
    if (open.queries.empty()) return false;
    if (is_saved && open.queries.end < end) refuse("the queries changed during the run");
    is_saved ? restore(open) : cut_strips(open);
    next_query_ = open.queries.end;
    open_bytes_ += open.bytes;
    open_.push_back(std::move(open));
    return true;
  }

  void restore(OpenBatch& open) {
    checkpoint_.restore(open);
    for (const OpenStrip& strip : open.strips) {
      pace_.restored(tiler_.cost(strip.load, tiler_.all_references()));
      for (const Range references : strip.waiting) pace_.restored(-tiler_.cost(strip.load, references));
    }
  }

  void cut_strips(OpenBatch& open) const {
    const auto& pieces = open.batch.pieces();
    open.batch.evidence = neighbours::Evidence(job_.gathering, pieces.size(), open.queries.size());
    std::vector<std::uint32_t> order(pieces.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return pieces[a].length > pieces[b].length; });
    std::vector<std::uint32_t> lengths(order.size());
    std::transform(order.begin(), order.end(), lengths.begin(), [&](auto piece) { return pieces[piece].length; });
    const std::size_t tallest = batch_bytes_ / piece_bytes_ + 1;
    for (std::size_t first = 0; first < order.size();) {
      const auto rest = std::span(lengths).subspan(first);
      const std::size_t height = plan_.tuning.tile_queries > 0
                                     ? std::min<std::size_t>(plan_.tuning.tile_queries, rest.size())
                                     : tiler_.strip_height(rest, pace_.usual_tile_cost(), plan_.width, tallest);
      OpenStrip& strip = open.strips.emplace_back();
      strip.pieces.assign(order.begin() + first, order.begin() + first + height);
      for (const std::uint32_t length : rest.first(height)) strip.load.add(1, length);
      strip.waiting = {tiler_.all_references()};
      first += height;
    }
  }

  Order cut_tile(OpenBatch& batch, OpenStrip& strip, std::size_t threads) {
    Range& waiting = strip.waiting.back();
    const std::uint64_t fixed = plan_.tuning.tile_references;
    const std::uint64_t limit = fixed > 0 && fixed < waiting.size() ? waiting.begin + fixed : waiting.end;
    const double slice_cost = pace_.tile_cost();
    // A model's scorer prepares a strip once for all the parts that it meets, so its threads do not share a tile.
    const double tile_cost = 0.9 * slice_cost * static_cast<double>(has_model_ ? 1 : threads);
    const auto has_room = [&](Range taken, std::uint64_t next_end) {
      const double share = static_cast<double>(next_end - taken.begin) / static_cast<double>(references_.count());
      return tiler_.cost(strip.load, taken) < tile_cost &&
             share * static_cast<double>(piece_bytes_ * strip.pieces.size()) <= kMostTileBytes;
    };
    std::vector<std::uint64_t> cuts{waiting.begin};
    while (cuts.back() < limit) {
      const std::uint64_t end = tiler_.slice_end(strip.load, {cuts.back(), limit}, slice_cost);
      if (cuts.size() > 1 && fixed == 0 && !has_room({cuts.front(), cuts.back()}, end)) break;
      cuts.push_back(end);
    }
    const std::size_t slices = has_model_ ? 1 : cuts.size() - 1;

    const Range references{cuts.front(), cuts.back()};
    waiting.begin = references.end;
    if (waiting.empty()) strip.waiting.pop_back();
    strip.handed_out.push_back(references);
    ++batch.tiles_out;
    pace_.handed_out(tiler_.cost(strip.load, references));
    tiles_[++last_id_] = {&batch, &strip, references};
    return {last_id_, slices, pack(batch.batch.strip(strip.pieces, job_.gathering.views()), cuts, slices)};
  }

  void close_finished_batches() {
    while (!open_.empty() && open_.front().tiles_out == 0 && open_.front().waiting_strip() == nullptr) {
      const Bytes conclusion = client_.conclude(open_.front().batch, open_.front().queries.begin);
      checkpoint_.journal().append(open_.front().queries, conclusion);
      client_.deliver(conclusion);
      open_bytes_ -= open_.front().bytes;
      open_.pop_front();
      first_waiting_ -= first_waiting_ > 0;
    }
  }

  const GridJob& job_;
  const GridPlan& plan_;
  GridClient& client_;
  const reference::PackedReferences references_;
  const Tiler tiler_;
  Checkpoint checkpoint_;
  Pace pace_;
  const bool has_model_;
  const std::uint64_t piece_bytes_;
  std::uint64_t batch_bytes_;

  std::deque<OpenBatch> open_;
  std::size_t first_waiting_ = 0;  // No batch before it has tiles to hand out.
  std::uint64_t open_bytes_ = 0;
  std::uint64_t next_query_ = 0;
  bool exhausted_ = false;
  std::unordered_map<std::uint64_t, Tile> tiles_;
  std::uint64_t last_id_ = 0;
  Stopwatch since_commit_;
  bool unsaved_ = false;
};

}  // namespace

void run_grid(Farm& farm, const Workspace& workspace, const GridJob& job, const GridPlan& plan, GridClient& client) {
  GridSchedule schedule(workspace, job, plan, client, farm.total_threads());
  schedule.resume();
  farm.run(kGridService, pack(job), schedule);
  schedule.report_done();
}

}  // namespace ncdseq::cluster
