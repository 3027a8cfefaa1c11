#include "runtime/feeder.hpp"

namespace ncdseq::runtime {
namespace {

double share_not_in(const Checkpoint::Entries& entries) {
  double share = 1;
  for (const auto& entry : entries) share -= entry.second.span.share;
  return share;
}

}  // namespace

Feeder::Feeder(ChunkSource& source, const Checkpoint& checkpoint, const Pace& pace, std::size_t depth)
    : source_(source),
      pace_(pace),
      earlier_(checkpoint.entries()),
      share_left_(share_not_in(earlier_)),
      ahead_(depth, [this] { return cut(); }) {}

std::optional<Chunk> Feeder::take() {
  if (put_back_.empty()) return ahead_.take(false);
  Chunk chunk = std::move(put_back_.back());
  put_back_.pop_back();
  return chunk;
}

std::optional<Chunk> Feeder::cut() {
  while (const auto position = source_.position()) {
    if (earlier_.empty() || *position < earlier_.begin()->first) {
      Chunk chunk =
          source_.cut(pace_.chunk_size(share_left_), earlier_.empty() ? kEndOfInput : earlier_.begin()->first);
      share_left_ -= chunk.span.share;
      return chunk;
    }
    const Checkpoint::Entry entry = earlier_.extract(earlier_.begin()).mapped();
    if (!entry.conclusion) return source_.cut({UINT32_MAX, UINT64_MAX >> 8}, entry.span.end);
    source_.skip_to(entry.span.end);
  }
  return std::nullopt;
}

}  // namespace ncdseq::runtime
