#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "ncdseq/runtime/service.hpp"

namespace ncdseq::runtime {

struct Finished {
  std::uint64_t id = 0;
  double thread_seconds = 0;
  Bytes result;
  std::optional<int> forward_to;
};

/// A rank's OpenMP threads, taking slices from a queue of tasks. They run beside the main thread, which stays free to
/// talk to other ranks, so there is no barrier between tasks. One more thread, numbered after them, runs errands.
class Team {
 public:
  Team(std::shared_ptr<Service> service, std::size_t threads);
  /// Drops the slices that have not started.
  ~Team();

  void submit(std::uint64_t id, Bytes request);
  void submit_errand(std::uint64_t id, Bytes request, std::optional<int> forward_to);
  /// Whether a task is waiting for a thread.
  [[nodiscard]] bool has_work_ahead();
  /// Sleeps until a task is finished, or for `seconds`. Rethrows what a slice threw.
  std::vector<Finished> collect(double seconds);

 private:
  struct Running {
    std::uint64_t id;
    std::unique_ptr<Task> task;
    std::optional<int> forward_to;
    std::size_t started = 0;
    std::size_t ended = 0;
    double thread_seconds = 0;
  };
  struct Queue {
    std::deque<std::shared_ptr<Running>> tasks;
    std::condition_variable has_work;
  };

  void enqueue(Queue& queue, Running running);
  void work(Queue& queue, std::size_t thread) noexcept;
  void take_slices(Queue& queue, std::size_t thread);

  std::shared_ptr<Service> service_;
  std::size_t threads_;
  std::mutex mutex_;
  std::condition_variable has_news_;
  Queue tasks_;
  Queue errands_;
  std::vector<Finished> finished_;
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread host_;
  std::thread errand_runner_;
};

}  // namespace ncdseq::runtime
