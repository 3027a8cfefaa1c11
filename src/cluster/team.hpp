#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "ncdseq/cluster/service.hpp"

namespace ncdseq::cluster {

struct Finished {
  std::uint64_t id = 0;
  double thread_seconds = 0;
  Bytes result;
};

/// A rank's OpenMP threads, taking slices from a queue of tasks. They run beside the main thread, which stays free to
/// talk to other ranks, so there is no barrier between tasks.
class Team {
 public:
  Team(std::unique_ptr<Service> service, std::size_t threads);
  /// Drops the slices that have not started.
  ~Team();

  void submit(std::uint64_t id, std::string_view request);

  /// Sleeps until a task is finished, or for `seconds`. Rethrows what a slice threw.
  std::vector<Finished> collect(double seconds);

 private:
  struct Running {
    std::uint64_t id;
    std::unique_ptr<Task> task;
    std::size_t started = 0;
    std::size_t ended = 0;
    double thread_seconds = 0;
  };

  void work(std::size_t thread);

  std::unique_ptr<Service> service_;
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_news_;
  std::deque<std::shared_ptr<Running>> queue_;
  std::vector<Finished> finished_;
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread host_;
};

}  // namespace ncdseq::cluster
