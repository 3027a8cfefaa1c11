#pragma once

// Scores a stream of queries against a database on every rank. Rank 0 reads queries in batches, cuts each batch into
// strips and each strip into tiles, merges the tiles' evidence, and hands finished batches on in input order.

#include <cstdint>
#include <string>

#include "ncdseq/cluster/farm.hpp"
#include "ncdseq/cluster/tiler.hpp"
#include "ncdseq/cluster/workspace.hpp"
#include "ncdseq/neighbours/batch.hpp"

namespace ncdseq::cluster {

/// What every rank needs to score tiles.
struct GridJob {
  reference::Layout layout;
  distance::Scoring scoring;
  neighbours::Gathering gathering;
  NCDSEQ_FIELDS(layout, scoring, gathering)
};

/// Settings that never change a result.
struct GridTuning {
  double checkpoint_seconds = 60;
  std::uint64_t tile_queries = 0;  ///< 0 sizes tiles by their cost.
  std::uint64_t tile_references = 0;
};

/// What rank 0 alone needs.
struct GridPlan {
  std::string stage = "scoring";       ///< Names the progress line.
  std::string checkpoint = "scoring";  ///< Names its files in the workspace.
  neighbours::Cutting cutting;
  Load load;                            ///< Of all queries; an estimate will do.
  double seconds_per_cost = 1e-9;       ///< A first guess, which finished tiles correct.
  std::size_t width = 1;                ///< The scorer's.
  std::uint64_t open_bytes = 64 << 20;  ///< For the batches that are not finished.
  GridTuning tuning;
  const FileWatch* inputs = nullptr;  ///< Checked before anything is kept.
};

/// Where queries come from and results go.
class GridClient {
 public:
  virtual ~GridClient() = default;
  /// The same queries, in the same order, each time that the run is started.
  virtual bool next(neighbours::Query& query) = 0;
  /// All that is to be kept of a finished batch.
  virtual Bytes conclude(const neighbours::Batch& batch, std::uint64_t first_query) = 0;
  /// Takes each batch's conclusion in order, from the checkpoint first if the run resumes.
  virtual void deliver(std::string_view conclusion) = 0;
};

/// The name of `grid_service` among a farm's services.
inline constexpr const char* kGridService = "grid";
std::unique_ptr<Service> grid_service(std::string_view job, std::size_t threads);

void run_grid(Farm& farm, const Workspace& workspace, const GridJob& job, const GridPlan& plan, GridClient& client);

}  // namespace ncdseq::cluster
