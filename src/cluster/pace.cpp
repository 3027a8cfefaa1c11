#include "cluster/pace.hpp"

#include <algorithm>

#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::cluster {
namespace {

// Long enough that rank 0 has little to do, and short enough that a stop comes soon.
constexpr double kLongestTileSeconds = 0.5;
constexpr double kShortestTileSeconds = 0.02;

}  // namespace

Pace::Pace(const GridPlan& plan, double total_cost, std::size_t total_threads)
    : stage_(plan.stage),
      total_cost_(std::max(total_cost, 1.0)),
      total_threads_(static_cast<double>(total_threads)),
      tile_seconds_(std::clamp(plan.tuning.checkpoint_seconds / 4, kShortestTileSeconds, kLongestTileSeconds)),
      seconds_per_cost_(plan.seconds_per_cost) {}

double Pace::tile_cost() const {
  if (total_threads_ == 1) return usual_tile_cost();
  const double share = (total_cost_ - restored_ - handed_out_) / (4 * total_threads_);
  return std::clamp(share, kShortestTileSeconds / seconds_per_cost_, usual_tile_cost());
}

void Pace::finished(double cost, double pairs, double thread_seconds) {
  finished_ += cost;
  pairs_ += pairs;
  const double weight = std::min(0.5, thread_seconds / kShortestTileSeconds);  // A tiny tile is mostly overhead.
  seconds_per_cost_ += weight * (thread_seconds / cost - seconds_per_cost_);
}

void Pace::restored(double cost) {
  restored_ += cost;
  if (finished_ == 0) watch_ = {};
}

void Pace::report_resume() const {
  if (restored_ > 0)
    log::note("{}: resuming with {:.1f}% done", stage_, std::min(100.0, 100 * restored_ / total_cost_));
}

void Pace::report(bool done) const {
  const double seconds = watch_.seconds();
  const std::string rate = with_prefix(pairs_ / seconds);
  if (done)
    return log::sink().progress(
        1, fmt::format("{}: {} pairs in {}, {} pairs/s", stage_, with_prefix(pairs_), as_duration(seconds), rate));
  if (finished_ == 0) return;
  const double left = std::max(0.0, total_cost_ - restored_ - finished_);
  log::sink().progress(std::min(0.999, 1 - left / total_cost_),
                       fmt::format("{}: {} pairs/s, {} left", stage_, rate, as_duration(left * seconds / finished_)));
}

}  // namespace ncdseq::cluster
