#pragma once

#include <string>
#include <vector>

#include "ncdseq/cluster/grid.hpp"
#include "ncdseq/store/database.hpp"

namespace ncdseq::workflow {

/// How queries are cut for this database.
neighbours::Cutting cutting_for(const store::Database& database);

/// Sizes a grid before it runs. The database may still be a draft, until `job` is asked for.
class Planner {
 public:
  /// Fits the farm's threads and the open batches into the ranks' memory, or refuses.
  Planner(cluster::Farm& farm, const store::Database& database, bool both_strands, neighbours::Gathering gathering,
          const cluster::GridTuning& tuning);

  static constexpr std::size_t kExamples = 64;
  static constexpr std::size_t kExampleBases = 20'000;
  /// Times the scorer briefly on these queries.
  void time_on(const std::vector<std::string>& examples);

  /// Logs the pairs, core-hours, memory and disk.
  void show(std::uint64_t queries, cluster::Load load, cluster::Load calibration, double disk_bytes) const;

  [[nodiscard]] cluster::GridJob job() const { return {database_.layout, scoring_, gathering_}; }
  [[nodiscard]] cluster::GridPlan plan(cluster::Load load) const;

 private:
  void fit_into_memory();

  cluster::Farm& farm_;
  const store::Database& database_;
  const reference::PackedReferences references_;
  const cluster::Tiler tiler_;
  distance::Scoring scoring_;
  neighbours::Gathering gathering_;
  cluster::GridPlan plan_;
  std::uint64_t bytes_without_batches_ = 0;
};

/// Fits the farm's threads into the ranks' memory for describing these ranges of references, or refuses.
void fit_build_into_memory(cluster::Farm& farm, const store::Database& draft, const std::vector<Range>& ranges);

/// "10,000 references (balanced, 126 bases each, gzip)".
std::string describe_references(const store::Database& database);
/// An estimate, for a draft.
std::uint64_t database_bytes(const store::Database& database);

}  // namespace ncdseq::workflow
