// What rank 0 asks of a grid's ranks, and what they answer.
#pragma once

#include "ncdseq/runtime/checkpoint.hpp"
#include "ncdseq/runtime/service.hpp"

namespace ncdseq::runtime {

/// A body follows it: the chunk's description for a rank that lacks it, or the evidence to merge.
struct GridRequest {
  enum Action : std::uint64_t {
    kStart,     ///< Open a chunk as its owner, and score all of it or its first tile.
    kScore,     ///< One tile.
    kHandOver,  ///< An errand whose result is the owner's `kMerge`.
    kMerge,
    kSave,  ///< An errand: write the snapshot.
  };
  /// For `kStart`. Costs are the cost model's.
  struct Sizes {
    double whole_cost = 0;  ///< A chunk that costs no more is scored at once.
    double strip_cost = 0;
    double first_tile_cost = 0;
    std::uint64_t tile_rows = 0;
    std::uint64_t tile_columns = 0;
    std::uint64_t scores_nothing = 0;  ///< 1 where the owner may not hold the columns.
  };

  Action action = kStart;
  Span span;
  Tile tile{};
  Sizes sizes{};
  bool has_snapshot = false;
  std::vector<Position> finished_chunks{};  ///< That this rank helped with, and may now forget.
  RowSet settled{};
  NCDSEQ_FIELDS(action, span, tile, sizes, has_snapshot, finished_chunks, settled)
};

/// A body follows it: the sealed block, or the reason for deferring.
struct GridReply {
  enum Outcome : std::uint64_t { kOpen, kConcluded, kDeferred, kAbandoned };

  Outcome outcome = kOpen;
  double cost = 0;  ///< Of what this task scored.
  double cells = 0;
  std::vector<Strip> strips{};  ///< After `kStart`.
  RowSet settled{};
  NCDSEQ_FIELDS(outcome, cost, cells, strips, settled)
};

std::unique_ptr<Service> make_grid_worker(std::shared_ptr<GridWork> work, CheckpointName checkpoint);

}  // namespace ncdseq::runtime
