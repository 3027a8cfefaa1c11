// Sizes a grid before it runs.
#pragma once

#include "ncdseq/pipeline/run.hpp"
#include "pipeline/chunk_scorer.hpp"

namespace ncdseq::pipeline {

/// The size of a set of queries, and a few of them to time an engine on.
struct QuerySample {
  static constexpr std::size_t kMostExamples = 64;
  static constexpr std::size_t kExampleBases = 20'000;

  std::uint64_t queries = 0;
  runtime::Workload load{};
  bool is_exact = true;
  std::uint64_t longest = 0;  ///< The bases of the longest that was seen.
  std::vector<std::string> examples{};

  void add(const engines::Engine& engine, calls::MateLengths mates, std::uint64_t count = 1);
};

struct Plan {
  runtime::GridPlan grid;
  std::uint64_t thrift = 0;
  std::uint64_t rank_bytes = 0;
  std::uint64_t most_query_bases = 0;  ///< Of one that a rank has room for.
  std::vector<std::string> notes;      ///< On where the database lies, unless every node holds it.
};

/// Fits the farm's threads and the open chunks into the ranks' memory, or refuses. The database may still be a draft.
Plan make_plan(runtime::Farm& farm, const Run& run, const ChunkScorer& work, const QuerySample& sample);

/// The longest record that a rank has room to read, before there is a plan.
std::uint64_t most_bases_to_read(const runtime::Farm& farm);

/// Logs the pairs, core-hours, memory and disk.
void show_plan(const runtime::Farm& farm, const engines::Engine& engine, const Plan& plan, const QuerySample& sample,
               runtime::Workload calibration, double disk_bytes);

void show_cost(const runtime::Farm& farm, double core_seconds, std::uint64_t rank_bytes, double disk_bytes);

/// Refuses before a catalogue is made or read that would itself break the memory limit.
void require_room_for_records(std::uint64_t records, std::uint64_t bytes, std::uint64_t limit);

/// Lowers the farm's threads until their needs fit, or refuses.
void fit_threads(runtime::Farm& farm, const engines::MemoryNeeds& needs);

}  // namespace ncdseq::pipeline
