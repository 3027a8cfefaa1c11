#pragma once

#include "ncdseq/runtime/grid.hpp"
#include "ncdseq/support/stopwatch.hpp"

namespace ncdseq::runtime {

/// How fast a grid is going: it sizes the chunks and tiles, and tells the user.
class Pace {
 public:
  Pace(const GridPlan& plan, const CostModel& costs, std::size_t total_threads);

  /// The work in one tile. It shrinks towards the end, so that all threads finish together.
  [[nodiscard]] double tile_cost() const;
  [[nodiscard]] double least_tile_cost() const { return cost_of(shortest_tile_seconds_); }
  [[nodiscard]] double cost_of(double seconds) const { return seconds / seconds_per_cost_; }
  /// Chunks shrink likewise.
  [[nodiscard]] Workload chunk_size(double share_left) const;
  /// Whether the chunks that are not started could keep every thread busy for a tile.
  [[nodiscard]] bool has_chunks_for_all() const { return unstarted_cost() >= total_threads_ * tile_cost(); }

  /// An earlier attempt finished this `share` of the input, and did `partly` more in open chunks.
  void resume(double share, double partly);
  /// Negative for a chunk that is put back.
  void started(double share) { unstarted_share_ -= share; }
  /// Of the started chunks' tiles that are not handed out.
  void add_waiting(double cost) { waiting_cost_ += cost; }
  void finished(double cost, double cells, double thread_seconds);
  void report(bool done) const;

 private:
  [[nodiscard]] double unstarted_cost() const { return total_cost_ * std::max(unstarted_share_, 0.0); }

  const GridPlan& plan_;
  double total_cost_;
  double total_threads_;
  double tile_seconds_;
  double shortest_tile_seconds_;
  double seconds_per_cost_;
  double unstarted_share_ = 1;
  double waiting_cost_ = 0;
  double finished_cost_ = 0;
  double cells_ = 0;
  double restored_share_ = 0;
  Stopwatch watch_;
};

}  // namespace ncdseq::runtime
