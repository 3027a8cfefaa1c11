#pragma once

#include <map>

#include "ncdseq/runtime/farm.hpp"
#include "ncdseq/support/stopwatch.hpp"

namespace ncdseq::runtime {

/// A job whose results are taken in the order in which its tasks were cut, so that its progress is one position.
class OrderedSchedule : public Schedule {
 public:
  OrderedSchedule(const Farm& farm, double checkpoint_seconds);

  std::optional<Order> next(int rank, std::size_t threads) final;
  void finished(std::uint64_t id, std::string_view result, double thread_seconds) final;
  void tick() final;
  void save() final;

 protected:
  /// As `Schedule::next`, but the id is filled in.
  virtual std::optional<Order> cut(std::size_t threads) = 0;
  virtual void take(std::string_view result) = 0;
  /// Makes what was taken last through a crash.
  virtual void commit() = 0;

  [[nodiscard]] bool is_all_taken() const { return taken_ == cut_; }

 private:
  std::uint64_t most_open_;  // Bounds the results that wait for a slow rank's.
  double checkpoint_seconds_;
  std::map<std::uint64_t, Bytes> early_;
  std::uint64_t cut_ = 0;
  std::uint64_t taken_ = 0;
  std::uint64_t committed_ = 0;
  Stopwatch since_commit_;
};

}  // namespace ncdseq::runtime
