#include "runtime/shard_queues.hpp"

#include <algorithm>
#include <utility>

namespace ncdseq::runtime {

ShardQueues::ShardQueues(const CostModel& costs, std::vector<std::size_t> node_of_rank)
    : costs_(costs),
      node_of_rank_(std::move(node_of_rank)),
      queues_(std::min<std::size_t>(std::ranges::max(node_of_rank_) + 1, costs.shards())) {}

void ShardQueues::enqueue(const Waiting& waiting) {
  queues_[waiting.tile.columns.begin % costs_.shards() % queues_.size()].emplace(waiting.chunk, waiting);
}

void ShardQueues::release_if_due(Progress& progress) {
  if (progress.first_round_tiles > 0) return;
  for (const Waiting& waiting : std::exchange(progress.held_back, {})) enqueue(waiting);
}

void ShardQueues::add(Position chunk, const std::vector<Strip>& strips) {
  Progress progress;
  for (Strip strip : strips) {
    while (!strip.waiting.empty()) {
      const Tile tile = strip.take_tile(costs_, 0, 1);
      const Waiting waiting{chunk, tile, costs_.cost(strip.load, tile.columns)};
      ++progress.all_tiles;
      if (is_of_first_round(tile)) {
        ++progress.first_round_tiles;
        enqueue(waiting);
      } else {
        progress.held_back.push_back(waiting);
      }
    }
  }
  release_if_due(progress);
  if (progress.all_tiles > 0) chunks_[chunk] = std::move(progress);
}

std::optional<ShardQueues::Waiting> ShardQueues::take(int rank) {
  auto& queue = queues_[node_of_rank_[rank] % queues_.size()];
  return queue.empty() ? std::nullopt : std::optional(queue.extract(queue.begin()).mapped());
}

void ShardQueues::finished(Position chunk, Tile tile) {
  Progress& progress = chunks_.at(chunk);
  if (is_of_first_round(tile)) --progress.first_round_tiles;
  release_if_due(progress);
  if (--progress.all_tiles == 0) chunks_.erase(chunk);
}

void ShardQueues::clear() {
  chunks_.clear();
  for (auto& queue : queues_) queue.clear();
}

}  // namespace ncdseq::runtime
