#include <cmath>

#include "ncdseq/runtime/farm.hpp"
#include "ncdseq/runtime/stop.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/stopwatch.hpp"
#include "runtime/protocol.hpp"
#include "runtime/team.hpp"

namespace ncdseq::runtime {
namespace {

class Server {
 public:
  Server(Communicator& communicator, const Services& services) : communicator_(communicator), services_(services) {}

  /// Returns false once dismissed.
  bool step() {
    while (auto message = communicator_.poll()) {
      if (message->tag == kExit) return false;
      since_news_ = {};
      obey(std::move(*message));
    }
    if (stop_signal() != 0 && !std::exchange(told_of_signal_, true))
      communicator_.send(0, kSignal, pack(stop_signal()));
    // An errand that is still on its way would be lost if the other rank left first.
    if (is_told_to_rest_ && !communicator_.busy()) {
      is_told_to_rest_ = false;
      communicator_.send(0, kResting);
    }
    const double seconds =
        communicator_.poll_seconds(team_ && team_->has_work_ahead() ? INFINITY : since_news_.seconds() / 4);
    if (!team_) {
      std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
      return true;
    }
    for (Finished& done : team_->collect(seconds)) {
      since_news_ = {};
      if (done.forward_to) {
        communicator_.send(*done.forward_to, kErrand,
                           with_trailer(std::move(done.result), ErrandTrailer{done.id, std::nullopt}));
      } else {
        communicator_.send(0, kResult,
                           with_trailer(std::move(done.result), ResultTrailer{done.id, done.thread_seconds}));
      }
    }
    return true;
  }

  /// Rank 0 will end the run; until then this rank ignores its tasks.
  void report(const std::exception& failure) {
    team_.reset();
    communicator_.send(0, kFailure, pack(dynamic_cast<const InputError*>(&failure) != nullptr) + failure.what());
  }

 private:
  void obey(Message message) {
    if (message.tag == kAbandon) return abandon_long_work();
    if (message.tag == kTask) {
      const auto id = take_trailer<std::uint64_t>(message.bytes);
      if (team_) team_->submit(id, std::move(message.bytes));
      return;
    }
    if (message.tag == kErrand) {
      const auto [id, forward_to] = take_trailer<ErrandTrailer>(message.bytes);
      if (team_) team_->submit_errand(id, std::move(message.bytes), forward_to);
      return;
    }
    team_.reset();
    is_told_to_rest_ = message.tag == kRest;
    if (is_told_to_rest_) return;
    std::string kind;
    std::size_t threads = 0;
    const std::string_view job = unpack(message.bytes, kind, threads);
    team_.emplace(services_.at(kind)(job, threads), threads);
  }

  Communicator& communicator_;
  const Services& services_;
  std::optional<Team> team_;
  bool told_of_signal_ = false;
  bool is_told_to_rest_ = false;
  Stopwatch since_news_;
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

}  // namespace ncdseq::runtime
