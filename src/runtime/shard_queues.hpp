#pragma once

#include <map>
#include <optional>
#include <vector>

#include "ncdseq/runtime/chunk.hpp"

namespace ncdseq::runtime {

/// The tiles of a grid whose shards have owners, each one column wide. A tile goes only to a node that holds its shard,
/// and a chunk's later rounds wait for its first, which may settle most of its rows.
///
/// Node n holds the shards that equal n modulo the number of nodes. Where nodes outnumber shards, they share them out.
class ShardQueues {
 public:
  struct Waiting {
    Position chunk;
    Tile tile;
    double cost;
  };

  ShardQueues(const CostModel& costs, std::vector<std::size_t> node_of_rank);

  void add(Position chunk, const std::vector<Strip>& strips);
  /// Of the oldest chunk that has one for this rank.
  std::optional<Waiting> take(int rank);
  void finished(Position chunk, Tile tile);
  [[nodiscard]] bool has_tiles_of(Position chunk) const { return chunks_.contains(chunk); }
  void clear();

 private:
  struct Progress {
    std::size_t first_round_tiles = 0;  ///< That have not finished.
    std::size_t all_tiles = 0;
    std::vector<Waiting> held_back;
  };
  [[nodiscard]] bool is_of_first_round(Tile tile) const { return tile.columns.begin < costs_.shards(); }
  void enqueue(const Waiting& waiting);
  void release_if_due(Progress& progress);

  const CostModel& costs_;
  std::vector<std::size_t> node_of_rank_;
  std::vector<std::multimap<Position, Waiting>> queues_;  // One for each set of shards that nodes hold.
  std::map<Position, Progress> chunks_;
};

}  // namespace ncdseq::runtime
