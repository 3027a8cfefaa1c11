#include "runtime/pace.hpp"

#include <algorithm>

#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::runtime {
namespace {

// Long enough that rank 0 has little to do, and short enough that a stop comes soon.
constexpr double kLongestTileSeconds = 0.5;
constexpr double kShortestTileSeconds = 0.02;
// Rank 0 takes some tens of microseconds for each, so it can bear this many.
constexpr double kMostTilesPerSecond = 2000;

}  // namespace

Pace::Pace(const GridPlan& plan, const CostModel& costs, std::size_t total_threads)
    : plan_(plan),
      total_cost_(std::max(costs.cost(plan.load, costs.columns()), 1.0)),
      total_threads_(static_cast<double>(total_threads)),
      tile_seconds_(std::clamp(plan.tuning.checkpoint_seconds / 4, kShortestTileSeconds, kLongestTileSeconds)),
      shortest_tile_seconds_(std::clamp(total_threads_ / kMostTilesPerSecond, kShortestTileSeconds, tile_seconds_)),
      seconds_per_cost_(plan.seconds_per_cost) {}

double Pace::tile_cost() const {
  if (total_threads_ == 1) return cost_of(tile_seconds_);
  const double share = (unstarted_cost() + waiting_cost_) / (4 * total_threads_);
  return std::clamp(share, least_tile_cost(), cost_of(tile_seconds_));
}

Workload Pace::chunk_size(double share_left) const {
  const Workload most = plan_.most_in_chunk;
  if (total_threads_ == 1) return most;
  const double rows = std::max<double>(plan_.least_chunk_rows, share_left * plan_.load.rows / (2 * total_threads_));
  return rows < most.rows ? most.times(rows / most.rows) : most;
}

void Pace::resume(double share, double partly) {
  unstarted_share_ -= share;
  restored_share_ = share + partly;
  if (restored_share_ > 0)
    log::note("{}: resuming with {:.1f}% done", plan_.stage, 100 * std::min(restored_share_, 1.0));
}

void Pace::finished(double cost, double cells, double thread_seconds) {
  if (cost == 0) return;
  finished_cost_ += cost;
  cells_ += cells;
  const double weight = std::min(0.5, thread_seconds / kShortestTileSeconds);  // A tiny tile is mostly overhead.
  seconds_per_cost_ += weight * (thread_seconds / cost - seconds_per_cost_);
}

void Pace::report(bool done) const {
  const double seconds = watch_.seconds();
  const std::string rate = fmt::format("{} {}/s", with_prefix(cells_ / seconds), plan_.unit);
  if (done) {
    return log::sink().progress(1, fmt::format("{}: {} {} in {}, {}", plan_.stage, with_prefix(cells_), plan_.unit,
                                               as_duration(seconds), rate));
  }
  if (finished_cost_ == 0) return;
  const double left = std::max(0.0, total_cost_ * (1 - restored_share_) - finished_cost_);
  log::sink().progress(std::min(0.999, 1 - left / total_cost_),
                       fmt::format("{}: {}, {} left", plan_.stage, rate, as_duration(left * seconds / finished_cost_)));
}

}  // namespace ncdseq::runtime
