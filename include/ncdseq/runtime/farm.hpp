#pragma once

// Rank 0 runs a command as ordinary serial code, and farms out its heavy jobs. The other ranks only serve, so an error
// anywhere reaches rank 0 as one exception, and every rank leaves when it does.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ncdseq/runtime/communicator.hpp"
#include "ncdseq/runtime/placement.hpp"
#include "ncdseq/runtime/service.hpp"

namespace ncdseq::runtime {

struct Order {
  std::uint64_t id = 0;
  std::size_t slices = 1;
  Bytes request;
};

/// A short task for one rank, which a thread of its own runs at once, ahead of any others.
struct Errand {
  std::uint64_t id = 0;
  int rank = 0;
  Bytes request;
  /// The result then goes straight to this rank as its errand, and only that one's result comes back.
  std::optional<int> forward_to;
};

/// Rank 0's side of a job. The job ends when nothing is out, and nothing is to be had or expected.
class Schedule {
 public:
  virtual ~Schedule() = default;

  /// The next task for a rank with this many threads, if there is one now.
  virtual std::optional<Order> next(int rank, std::size_t threads) = 0;
  /// Errands are sent during a stop too.
  virtual std::optional<Errand> next_errand() { return std::nullopt; }
  virtual void finished(std::uint64_t id, std::string_view result, double thread_seconds) = 0;
  /// Called many times a second.
  virtual void tick() {}
  /// Called when a stop or a pause begins, and again when the tasks that were out have come back.
  virtual void save() {}
  /// Whether another thread is still preparing tasks.
  [[nodiscard]] virtual bool expects_more() const { return false; }
  /// A deadline waits for some work to be kept, so that even the shortest runs add up to an end.
  [[nodiscard]] virtual bool keeps_its_work() const { return true; }
  /// A pause ends the job as a stop does, but without an exception.
  [[nodiscard]] virtual bool is_paused() const { return false; }
  /// How many slices each thread is given ahead of need.
  [[nodiscard]] virtual std::size_t slices_ahead() const { return 0; }
};

class Farm {
 public:
  /// On rank 0. It waits for the other ranks' greetings.
  Farm(Communicator& communicator, Services services);
  /// Dismisses the other ranks.
  ~Farm();

  /// Settles each rank's threads and memory, and warns of idle cores.
  void configure(std::optional<std::size_t> threads, std::optional<std::uint64_t> memory_bytes);
  /// Lowers the threads of any rank that has more.
  void limit_threads(std::size_t threads);
  /// Lowers them until a rank's memory holds `shared_bytes` and each thread's `bytes_each`, or refuses.
  void fit_threads(std::uint64_t shared_bytes, std::uint64_t bytes_each);

  [[nodiscard]] std::size_t ranks() const { return placements_.size(); }
  /// Nodes are numbered from 0, in the order of their first ranks.
  [[nodiscard]] std::vector<std::size_t> node_of_rank() const;
  [[nodiscard]] std::size_t total_threads() const;
  [[nodiscard]] std::size_t most_threads() const;
  [[nodiscard]] std::size_t most_ranks_on_a_node() const { return allotment_.most_ranks_on_a_node; }
  [[nodiscard]] std::uint64_t rank_memory_bytes() const { return allotment_.rank_memory_bytes; }

  /// Hands out the schedule's tasks on demand, to this rank too. Throws `Stopped`, or what any rank's task threw.
  /// `own_service` spares this rank making one from the job.
  void run(const std::string& kind, const Bytes& job, Schedule& schedule,
           std::shared_ptr<Service> own_service = nullptr);

  /// Runs one task for each request, and shows progress under `stage`.
  void run_each(const std::string& kind, const Bytes& job, const std::vector<Bytes>& requests,
                const std::string& stage);

 private:
  class Dispatch;
  void await_all(int tag, const std::function<void(const Message&)>& take);

  Communicator& communicator_;
  Services services_;
  std::vector<Placement> placements_;
  Allotment allotment_;
};

/// On every other rank: does what rank 0 asks until it is dismissed.
void serve(Communicator& communicator, const Services& services);

}  // namespace ncdseq::runtime
