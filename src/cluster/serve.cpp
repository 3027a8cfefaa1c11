#include "cluster/protocol.hpp"
#include "cluster/team.hpp"
#include "ncdseq/cluster/farm.hpp"
#include "ncdseq/cluster/stop.hpp"
#include "ncdseq/support/error.hpp"

namespace ncdseq::cluster {
namespace {

class Server {
 public:
  Server(Communicator& communicator, const Services& services) : communicator_(communicator), services_(services) {}

  /// Returns false once dismissed.
  bool step() {
    while (const auto message = communicator_.poll()) {
      if (message->tag == kExit) return false;
      obey(*message);
    }
    if (stop_signal() != 0 && !std::exchange(told_of_signal_, true))
      communicator_.send(0, kSignal, pack(stop_signal()));
    if (!team_) {
      std::this_thread::sleep_for(std::chrono::duration<double>(communicator_.poll_seconds()));
      return true;
    }
    for (const Finished& done : team_->collect(communicator_.poll_seconds())) {
      communicator_.send(0, kResult, pack(done.id, done.thread_seconds) + done.result);
    }
    return true;
  }

  /// Rank 0 will end the run; until then this rank ignores its tasks.
  void report(const std::exception& failure) {
    team_.reset();
    communicator_.send(0, kFailure, pack(dynamic_cast<const InputError*>(&failure) != nullptr) + failure.what());
  }

 private:
  void obey(const Message& message) {
    if (message.tag == kTask) {
      std::uint64_t id = 0;
      const std::string_view request = unpack(message.bytes, id);
      if (team_) team_->submit(id, request);
      return;
    }
    team_.reset();
    if (message.tag == kRest) return communicator_.send(0, kResting);
    std::string kind;
    std::size_t threads = 0;
    bool tasks_are_parallel = false;
    const std::string_view job = unpack(message.bytes, kind, threads, tasks_are_parallel);
    team_.emplace(services_.at(kind)(job, threads), tasks_are_parallel ? 1 : threads);
  }

  Communicator& communicator_;
  const Services& services_;
  std::optional<Team> team_;
  bool told_of_signal_ = false;
};

}  // namespace

void serve(Communicator& communicator, const Services& services) {
  communicator.send(0, kHello, pack(find_placement()));
  {
    Server server(communicator, services);
    for (bool serving = true; serving;) {
      try {
        serving = server.step();
      } catch (const std::exception& failure) {
        server.report(failure);
      }
    }
  }
  communicator.send(0, kGoodbye);
}

}  // namespace ncdseq::cluster
