#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "ncdseq/support/bytes.hpp"

namespace ncdseq::runtime {

struct Message {
  int from = 0;
  int tag = 0;
  Bytes bytes;
};

/// Messages between ranks, of any size and in order, without ever blocking: MPI's waits spin, and ours sleep.
/// Without a launcher it is one rank and MPI is never started. Only the main thread may use it.
class Communicator {
 public:
  /// Refuses a launch whose processes did not find each other. Larger messages than `part_bytes` travel in parts.
  explicit Communicator(std::size_t part_bytes = 256 << 20);
  ~Communicator();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  /// Whether mpirun, srun or the like started this process.
  [[nodiscard]] bool launched() const { return launched_; }

  void send(int to, int tag, const std::shared_ptr<const Bytes>& bytes);
  void send(int to, int tag, Bytes bytes = {}) { send(to, tag, std::make_shared<const Bytes>(std::move(bytes))); }

  /// Moves transfers along, and gives a message if one has arrived.
  std::optional<Message> poll();
  /// Whether transfers are under way, which only polling moves along.
  [[nodiscard]] bool busy() const;
  /// How long to sleep before the next poll, for a caller whose news could wait `patience` seconds.
  [[nodiscard]] double poll_seconds(double patience) const;

  /// Ends all ranks at once: for a failure that leaves no way to tell them.
  [[noreturn]] void abort(int status) const;

 private:
  struct Transfers;
  std::unique_ptr<Transfers> transfers_;
  int rank_ = 0;
  int size_ = 1;
  bool launched_ = false;
};

std::string mpi_version();

}  // namespace ncdseq::runtime
