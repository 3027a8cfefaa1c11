#include "ncdseq/runtime/communicator.hpp"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <deque>
#include <list>
#include <map>
#include <thread>

#include "ncdseq/runtime/environment.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/stopwatch.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::runtime {
namespace {

constexpr int kMoreToCome = 30000;  // The tag of every part but a message's last.

[[noreturn]] void refuse_launch(std::uint64_t tasks) {
  refuse(
      "the launcher started {} processes, but MPI sees each as rank 0 of 1, so all would do the same work and write "
      "the same files. Use the mpirun of the MPI that ncdseq was built with ({}), or srun --mpi=pmix",
      tasks, mpi_version());
}

bool is_complete(MPI_Request& request) {
  int complete = 0;
  MPI_Test(&request, &complete, MPI_STATUS_IGNORE);
  return complete != 0;
}

}  // namespace

struct Communicator::Transfers {
  struct Sending {
    std::shared_ptr<const Bytes> bytes;
    MPI_Request request;
  };
  struct Receiving {
    int tag;
    Bytes bytes;
    MPI_Request request;
  };
  struct Peer {
    std::list<Receiving> parts;
    Bytes so_far;
  };

  std::size_t part_bytes = 0;
  Stopwatch since_start;  // Of the latest transfer.
  std::list<Sending> sending;
  std::map<int, Peer> receiving;
  std::deque<Message> arrived;

  void start_receiving() {
    // A probe that finds nothing may be the one that lets a message in, so give up only at the second.
    for (int misses = 0; misses < 2;) {
      int found = 0;
      MPI_Message message{};
      MPI_Status status{};
      MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &message, &status);
      misses += found == 0;
      if (found == 0) continue;
      int size = 0;
      MPI_Get_count(&status, MPI_BYTE, &size);
      auto& part = receiving[status.MPI_SOURCE].parts.emplace_back(Receiving{status.MPI_TAG, Bytes(size, '\0'), {}});
      since_start = {};
      MPI_Imrecv(part.bytes.data(), size, MPI_BYTE, &message, &part.request);
    }
  }

  void finish_receiving() {
    for (auto& [from, peer] : receiving) {
      for (; !peer.parts.empty() && is_complete(peer.parts.front().request); peer.parts.pop_front()) {
        Receiving& part = peer.parts.front();
        peer.so_far.empty() ? peer.so_far.swap(part.bytes) : void(peer.so_far += part.bytes);
        if (part.tag != kMoreToCome) arrived.push_back({from, part.tag, std::exchange(peer.so_far, {})});
      }
    }
    std::erase_if(receiving,
                  [](const auto& entry) { return entry.second.parts.empty() && entry.second.so_far.empty(); });
  }
};

Communicator::Communicator(std::size_t part_bytes) {
  const Launch launch = detect_launch();
  launched_ = launch.launched;
  if (launch.tasks == 1) return;
  if (!launch.can_connect) refuse_launch(launch.tasks);
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  if (level < MPI_THREAD_FUNNELED || (size_ == 1 && launch.tasks > 1)) {
    MPI_Finalize();
    if (level < MPI_THREAD_FUNNELED) throw std::runtime_error("this MPI library does not allow threads");
    refuse_launch(launch.tasks);
  }
  transfers_ = std::make_unique<Transfers>();
  transfers_->part_bytes = part_bytes;
}

Communicator::~Communicator() {
  if (!transfers_) return;
  while (poll() || busy()) std::this_thread::sleep_for(std::chrono::duration<double>(poll_seconds(0)));
  MPI_Finalize();
}

void Communicator::send(int to, int tag, const std::shared_ptr<const Bytes>& bytes) {
  std::string_view rest = *bytes;
  transfers_->since_start = {};
  do {
    const std::string_view part = rest.substr(0, transfers_->part_bytes);
    rest.remove_prefix(part.size());
    auto& sending = transfers_->sending.emplace_back(Transfers::Sending{bytes, {}});
    MPI_Isend(part.data(), static_cast<int>(part.size()), MPI_BYTE, to, rest.empty() ? tag : kMoreToCome,
              MPI_COMM_WORLD, &sending.request);
    if (is_complete(sending.request)) transfers_->sending.pop_back();
  } while (!rest.empty());
}

std::optional<Message> Communicator::poll() {
  if (!transfers_) return std::nullopt;
  auto& arrived = transfers_->arrived;
  if (arrived.empty()) {
    transfers_->sending.remove_if([](Transfers::Sending& sending) { return is_complete(sending.request); });
    transfers_->start_receiving();
    transfers_->finish_receiving();
  }
  if (arrived.empty()) return std::nullopt;
  Message message = std::move(arrived.front());
  arrived.pop_front();
  return message;
}

bool Communicator::busy() const {
  return transfers_ && !(transfers_->sending.empty() && transfers_->receiving.empty());
}

double Communicator::poll_seconds(double patience) const {
  constexpr double kShortest = 0.0003;
  constexpr double kLongest = 0.1;  // A signal must be acted on well within the second that mpirun gives.
  constexpr double kLongestInTransfer = 0.02;
  // A transfer that does not end at once is waiting for the other side to wake.
  if (busy()) return std::clamp(transfers_->since_start.seconds(), kShortest, kLongestInTransfer);
  return std::clamp(patience, kShortest, kLongest);
}

void Communicator::abort(int status) const {
  if (transfers_) MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

std::string mpi_version() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return std::string(trim(text.substr(0, text.find_first_of(std::string_view(",\n\0", 3)))));
}

}  // namespace ncdseq::runtime
