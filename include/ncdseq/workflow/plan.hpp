#pragma once

#include <string>
#include <vector>

#include "ncdseq/cluster/grid.hpp"
#include "ncdseq/store/database.hpp"

namespace ncdseq::workflow {

/// How queries are cut for this database.
neighbours::Cutting cutting_for(const store::Database& database);

/// Times the scorer briefly on `examples`, and fits the threads and the open batches into the ranks' memory.
cluster::GridPlan plan_grid(cluster::Farm& farm, const store::Database& database, const cluster::GridJob& job,
                            const std::vector<std::string>& examples, const cluster::GridTuning& tuning);

/// Logs the pairs, core-hours, memory and disk that `plan` will take.
void show_plan(const cluster::Farm& farm, const store::Database& database, const cluster::GridJob& job,
               const cluster::GridPlan& plan, cluster::Load calibration, std::uint64_t queries, double disk_bytes);

/// "10,000 references (balanced fragments of 126 bases, gzip)".
std::string describe_references(const store::Database& database);
std::uint64_t database_bytes(const store::Database& database);

}  // namespace ncdseq::workflow
