#include "ncdseq/runtime/farm.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "ncdseq/runtime/stop.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/stopwatch.hpp"
#include "ncdseq/support/text.hpp"
#include "runtime/protocol.hpp"
#include "runtime/team.hpp"

namespace ncdseq::runtime {
namespace {

class EachRequest final : public Schedule {
 public:
  EachRequest(const std::vector<Bytes>& requests, const std::string& stage) : requests_(requests), stage_(stage) {}

  std::optional<Order> next(int /*rank*/, std::size_t /*threads*/) override {
    if (sent_ == requests_.size()) return std::nullopt;
    const std::size_t id = sent_++;
    return Order{id, 1, requests_[id]};
  }
  void finished(std::uint64_t /*id*/, std::string_view /*result*/, double /*thread_seconds*/) override {
    const double fraction = static_cast<double>(++done_) / static_cast<double>(requests_.size());
    log::sink().progress(fraction, fmt::format("{}: {} of {}", stage_, done_, requests_.size()));
  }
  [[nodiscard]] std::size_t slices_ahead() const override { return sent_ + 64 < requests_.size() ? 1 : 0; }

 private:
  const std::vector<Bytes>& requests_;
  const std::string& stage_;
  std::size_t sent_ = 0;
  std::size_t done_ = 0;
};

}  // namespace

/// One job's bookkeeping: which ranks want work, and which tasks are out.
class Farm::Dispatch {
 public:
  Dispatch(Farm& farm, Team& team, Schedule& schedule)
      : farm_(farm), team_(team), schedule_(schedule), backlogs_(farm.ranks()), hungry_(farm.ranks()) {
    std::iota(hungry_.begin(), hungry_.end(), 0);
  }

  void run() {
    bool stopping = false;
    bool saved_last = false;
    for (;;) {
      // A launcher may kill soon after its signal, so what is done is saved before the rest is awaited.
      if (!stopping && (should_stop() || schedule_.is_paused())) {
        stopping = true;
        schedule_.save();
      }
      if (!stopping) hand_out();
      abandon_when_overdue();
      send_errands();
      if (slices_of_task_.empty() && errands_out_ == 0) {
        if (stopping ? std::exchange(saved_last, true) : !schedule_.expects_more()) break;
        if (stopping) {
          schedule_.save();
          continue;
        }
      }
      for (Finished& done : team_.collect(wait_seconds(stopping))) {
        if (done.forward_to) {
          pass_errand(*done.forward_to, done.id, std::nullopt, std::move(done.result));
        } else {
          take(0, done.id, done.result, done.thread_seconds);
        }
      }
      while (auto message = farm_.communicator_.poll()) receive(std::move(*message));
      schedule_.tick();
    }
    if (stopping) stop_if_asked();
  }

 private:
  struct Backlog {
    std::size_t tasks = 0;
    std::size_t slices = 0;
    bool listed = true;
  };

  /// Waking is most of what this thread costs. While every rank has work ahead, news can wait a fraction of a task.
  double wait_seconds(bool stopping) {
    const bool are_fed = !stopping && hungry_.empty() && errands_out_ == 0 && schedule_.slices_ahead() > 0;
    const double patience = are_fed ? std::max(task_seconds_, since_news_.seconds()) : since_news_.seconds();
    return farm_.communicator_.poll_seconds(patience / 4);
  }

  void abandon_when_overdue() {
    constexpr double kPatienceSeconds = 2;  // Four of the longest tiles.
    if (!is_stop_due()) since_stop_due_ = {};
    if (since_stop_due_.seconds() < kPatienceSeconds || std::exchange(has_abandoned_, true)) return;
    abandon_long_work();
    for (int rank = 1; rank < farm_.communicator_.size(); ++rank) farm_.communicator_.send(rank, kAbandon);
  }

  void hand_out() {
    for (std::size_t refusals = 0; refusals < hungry_.size();) {
      const int rank = hungry_.front();
      hungry_.pop_front();
      auto order = schedule_.next(rank, farm_.allotment_.threads[rank]);
      if (!order) {
        hungry_.push_back(rank);
        ++refusals;
        continue;
      }
      refusals = 0;
      backlogs_[rank] = {backlogs_[rank].tasks + 1, backlogs_[rank].slices + order->slices, false};
      slices_of_task_[order->id] = order->slices;
      if (rank == 0) {
        team_.submit(order->id, std::move(order->request));
      } else {
        farm_.communicator_.send(rank, kTask, with_trailer(std::move(order->request), order->id));
      }
      list_if_hungry(rank);
    }
  }

  void send_errands() {
    while (auto errand = schedule_.next_errand()) {
      ++errands_out_;
      since_news_ = {};
      pass_errand(errand->rank, errand->id, errand->forward_to, std::move(errand->request));
    }
  }

  void pass_errand(int rank, std::uint64_t id, std::optional<int> forward_to, Bytes request) {
    if (rank == 0) return team_.submit_errand(id, std::move(request), forward_to);
    farm_.communicator_.send(rank, kErrand, with_trailer(std::move(request), ErrandTrailer{id, forward_to}));
  }

  void list_if_hungry(int rank) {
    Backlog& load = backlogs_[rank];
    const std::size_t depth = 1 + schedule_.slices_ahead();
    const std::size_t team_size = farm_.allotment_.threads[rank];
    if (load.listed || (load.tasks >= depth && load.slices >= depth * team_size)) return;
    load.listed = true;
    hungry_.push_back(rank);
  }

  void take(int rank, std::uint64_t id, std::string_view result, double thread_seconds) {
    since_news_ = {};
    if (const auto task = slices_of_task_.extract(id)) {
      --backlogs_[rank].tasks;
      backlogs_[rank].slices -= task.mapped();
      list_if_hungry(rank);
      task_seconds_ = (task_seconds_ + thread_seconds / static_cast<double>(task.mapped())) / 2;
    } else {
      --errands_out_;
    }
    schedule_.finished(id, result, thread_seconds);
    if (schedule_.keeps_its_work()) note_progress();
  }

  void receive(Message message) {
    if (message.tag == kResult) {
      const auto [id, thread_seconds] = take_trailer<ResultTrailer>(message.bytes);
      take(message.from, id, message.bytes, thread_seconds);
    } else if (message.tag == kErrand) {
      const auto [id, forward_to] = take_trailer<ErrandTrailer>(message.bytes);
      pass_errand(0, id, forward_to, std::move(message.bytes));
    } else if (message.tag == kSignal) {
      request_stop(unpacked<int>(message.bytes));
    } else {
      bool bad_input = false;
      const std::string what(unpack(message.bytes, bad_input));
      if (bad_input) throw InputError(what);
      throw std::runtime_error(
          fmt::format("rank {} on {}: {}", message.from, farm_.placements_[message.from].host, what));
    }
  }

  Farm& farm_;
  Team& team_;
  Schedule& schedule_;
  std::vector<Backlog> backlogs_;
  std::size_t errands_out_ = 0;
  double task_seconds_ = 0;  // A recent mean.
  Stopwatch since_news_;
  Stopwatch since_stop_due_;
  bool has_abandoned_ = false;
  std::deque<int> hungry_;
  std::unordered_map<std::uint64_t, std::size_t> slices_of_task_;
};

Farm::Farm(Communicator& communicator, Services services)
    : communicator_(communicator), services_(std::move(services)), placements_(communicator.size()) {
  placements_[0] = find_placement();
  await_all(kHello, [&](const Message& hello) { unpack(hello.bytes, placements_[hello.from]); });
  allotment_ = allot(placements_, communicator.launched(), std::nullopt, std::nullopt);
}

// NOLINTNEXTLINE(bugprone-exception-escape): if the ranks cannot be dismissed, only an abort ends them.
Farm::~Farm() {
  for (int rank = 1; rank < communicator_.size(); ++rank) communicator_.send(rank, kExit);
  await_all(kGoodbye, [](const Message& /*goodbye*/) {});
}

void Farm::await_all(int tag, const std::function<void(const Message&)>& take) {
  const Stopwatch watch;
  for (int awaited = communicator_.size() - 1; awaited > 0;) {
    const auto message = communicator_.poll();
    if (!message) {
      std::this_thread::sleep_for(std::chrono::duration<double>(communicator_.poll_seconds(watch.seconds() / 8)));
    } else if (message->tag == tag) {
      take(*message);
      --awaited;
    } else if (message->tag == kSignal) {
      request_stop(unpacked<int>(message->bytes));
    }
  }
}

void Farm::configure(std::optional<std::size_t> threads, std::optional<std::uint64_t> memory_bytes) {
  allotment_ = allot(placements_, communicator_.launched(), threads, memory_bytes);
  for (const auto& warning : allotment_.warnings) log::sink().warning(warning);
}

void Farm::limit_threads(std::size_t threads) {
  for (auto& count : allotment_.threads) count = std::min(count, threads);
}

void Farm::fit_threads(std::uint64_t shared_bytes, std::uint64_t bytes_each) {
  const std::uint64_t memory = rank_memory_bytes();
  if (memory < shared_bytes + bytes_each) {
    refuse("each rank has {} of memory and needs {}: raise --memory or the job's limit, or use fewer ranks a node",
           as_bytes(static_cast<double>(memory)), as_bytes(static_cast<double>(shared_bytes + bytes_each)));
  }
  if (const std::uint64_t threads = (memory - shared_bytes) / bytes_each; threads < most_threads()) {
    log::warning("the memory limit leaves room for {} threads a rank", threads);
    limit_threads(threads);
  }
}

std::vector<std::size_t> Farm::node_of_rank() const {
  std::map<std::string, std::size_t> numbers;
  std::vector<std::size_t> nodes;
  nodes.reserve(ranks());
  for (const Placement& rank : placements_)
    nodes.push_back(numbers.try_emplace(rank.host, numbers.size()).first->second);
  return nodes;
}

std::size_t Farm::total_threads() const { return std::reduce(allotment_.threads.begin(), allotment_.threads.end()); }

std::size_t Farm::most_threads() const {
  return *std::max_element(allotment_.threads.begin(), allotment_.threads.end());
}

void Farm::run(const std::string& kind, const Bytes& job, Schedule& schedule, std::shared_ptr<Service> own_service) {
  std::map<std::size_t, std::shared_ptr<const Bytes>> announcements;  // A job can be large, and ranks many.
  for (int rank = 1; rank < communicator_.size(); ++rank) {
    auto& announcement = announcements[allotment_.threads[rank]];
    if (!announcement) announcement = std::make_shared<const Bytes>(pack(kind, allotment_.threads[rank]) + job);
    communicator_.send(rank, kJob, announcement);
  }
  std::exception_ptr failure;
  try {
    if (!own_service) own_service = services_.at(kind)(job, allotment_.threads[0]);
    Team team(std::move(own_service), allotment_.threads[0]);
    Dispatch(*this, team, schedule).run();
  } catch (...) {
    failure = std::current_exception();
  }
  // After a failure too, so that no rank still writes to a workspace that is being removed.
  for (int rank = 1; rank < communicator_.size(); ++rank) communicator_.send(rank, kRest);
  await_all(kResting, [](const Message& /*resting*/) {});
  if (failure) std::rethrow_exception(failure);
}

void Farm::run_each(const std::string& kind, const Bytes& job, const std::vector<Bytes>& requests,
                    const std::string& stage) {
  EachRequest schedule(requests, stage);
  if (!requests.empty()) run(kind, job, schedule);
}

}  // namespace ncdseq::runtime
