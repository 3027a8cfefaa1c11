// Scores a grid on every rank. Rank 0 deals out descriptions of chunks; the rank that starts one owns it. A small
// chunk is scored and concluded in one task. A large one comes back as strips, which rank 0 cuts into tiles: for the
// owner, and for other ranks only once no new chunk is left. Their evidence is then reduced over MPI to the owner, who
// concludes the chunk and hands rank 0 one sealed block for the journal. Where shards have owners, every chunk is
// cut into tiles for all the nodes.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "ncdseq/runtime/checkpoint.hpp"
#include "ncdseq/runtime/farm.hpp"

namespace ncdseq::runtime {

/// Settings that never change a result.
struct GridTuning {
  double checkpoint_seconds = 60;
  std::uint64_t tile_rows = 0;  ///< 0 sizes tiles by their cost.
  std::uint64_t tile_columns = 0;
};

struct GridPlan {
  std::string stage = "scoring";  ///< Names the progress line,
  std::string unit = "pairs";     ///< and the cells that it counts.
  Workload load;                  ///< Of all chunks; an estimate will do.
  Workload most_in_chunk;
  std::uint64_t least_chunk_rows = 1;  ///< To which chunks shrink towards the end.
  /// Each node then scores only its own shards, one at a time, so that it need not hold the others.
  bool shards_have_owners = false;
  std::uint64_t evidence_bytes_per_row = 0;
  double seconds_per_cost = 1e-9;  ///< A first guess, which finished tiles correct.
  GridTuning tuning;
  /// May throw. It is called before any work is kept, and `is_commit` once in each interval.
  std::function<void(bool is_commit)> check_inputs = [](bool) {};
};

using MakeGridWork = std::function<std::shared_ptr<GridWork>(std::string_view job)>;
/// A farm's service for the grids whose ranks do this work.
Services::mapped_type grid_service(const MakeGridWork& make_work);

class Grid {
 public:
  /// Passes over what `checkpoint` has. The arguments must outlive it.
  Grid(Farm& farm, const CostModel& costs, const GridPlan& plan, ChunkSource& source, Checkpoint& checkpoint);
  ~Grid();

  /// Runs until every chunk's block is in the checkpoint, or until a chunk is deferred, and then returns the reason.
  /// Run it again to go on. Other ranks make their work from `job`, by the service `kind`.
  std::optional<Bytes> run(const std::string& kind, const Bytes& job, std::shared_ptr<GridWork> own_work);

 private:
  Farm& farm_;
  Checkpoint& checkpoint_;
  std::unique_ptr<class GridSchedule> schedule_;
};

}  // namespace ncdseq::runtime
