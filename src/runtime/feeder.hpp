#pragma once

#include "ncdseq/support/prefetcher.hpp"
#include "runtime/pace.hpp"

namespace ncdseq::runtime {

/// Cuts chunks ahead of need on a thread of its own, around those that an earlier attempt finished or left open.
class Feeder {
 public:
  Feeder(ChunkSource& source, const Checkpoint& checkpoint, const Pace& pace, std::size_t depth);

  /// Nothing while none is ready.
  std::optional<Chunk> take();
  /// It is the next to be taken.
  void put_back(Chunk chunk) { put_back_.push_back(std::move(chunk)); }
  [[nodiscard]] bool is_exhausted() const { return put_back_.empty() && ahead_.is_exhausted(); }

 private:
  std::optional<Chunk> cut();

  ChunkSource& source_;
  const Pace& pace_;
  Checkpoint::Entries earlier_;
  double share_left_;
  std::vector<Chunk> put_back_;
  Prefetcher<Chunk> ahead_;
};

}  // namespace ncdseq::runtime
