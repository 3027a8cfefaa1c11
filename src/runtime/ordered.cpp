#include "ncdseq/runtime/ordered.hpp"

namespace ncdseq::runtime {

OrderedSchedule::OrderedSchedule(const Farm& farm, double checkpoint_seconds)
    : most_open_(4 * farm.total_threads() + 8), checkpoint_seconds_(checkpoint_seconds) {}

std::optional<Order> OrderedSchedule::next(int /*rank*/, std::size_t threads) {
  std::optional<Order> order = cut_ - taken_ < most_open_ ? cut(threads) : std::nullopt;
  if (order) order->id = cut_++;
  return order;
}

void OrderedSchedule::finished(std::uint64_t id, std::string_view result, double /*thread_seconds*/) {
  if (id != taken_) return void(early_.emplace(id, result));
  ++taken_;
  take(result);
  while (const auto waiting = early_.extract(taken_)) {
    ++taken_;
    take(waiting.mapped());
  }
}

void OrderedSchedule::tick() {
  if (since_commit_.seconds() >= checkpoint_seconds_) save();
}

void OrderedSchedule::save() {
  if (std::exchange(committed_, taken_) == taken_) return;
  commit();
  since_commit_ = {};
}

}  // namespace ncdseq::runtime
