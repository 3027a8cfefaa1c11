#pragma once

#include <string>

#include "ncdseq/cluster/grid.hpp"
#include "ncdseq/support/stopwatch.hpp"

namespace ncdseq::cluster {

/// How fast a grid is going: it sizes the tiles, and tells the user.
class Pace {
 public:
  Pace(const GridPlan& plan, double total_cost, std::size_t total_threads);

  /// The work for one thread in one tile. It shrinks towards the end, so that all threads finish together.
  [[nodiscard]] double tile_cost() const;
  /// The same without that shrinking.
  [[nodiscard]] double usual_tile_cost() const { return tile_seconds_ / seconds_per_cost_; }

  void handed_out(double cost) { handed_out_ += cost; }
  void finished(double cost, double pairs, double thread_seconds);
  /// Work that an earlier run did.
  void restored(double cost);

  void report_resume() const;
  void report(bool done) const;

 private:
  const std::string& stage_;
  double total_cost_;
  double total_threads_;
  double tile_seconds_;
  double seconds_per_cost_;
  double handed_out_ = 0;
  double restored_ = 0;
  double finished_ = 0;
  double pairs_ = 0;
  Stopwatch watch_;
};

}  // namespace ncdseq::cluster
