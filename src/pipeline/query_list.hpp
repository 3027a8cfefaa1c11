// Grids whose queries are made from the references themselves: probes, folds, and the rows of a matrix.
#pragma once

#include "pipeline/plan.hpp"

namespace ncdseq::pipeline {

struct QueryList {
  QuerySample sample;  ///< Of all of them.
  /// It is called on a thread of its own.
  std::function<calls::Query(std::uint64_t index)> make;
};

using TakeConclusion = std::function<void(std::string_view)>;

/// A reference as a query, without an id.
calls::Query as_query(const database::PackedReferences& references, std::uint64_t reference);

/// `chosen` references as queries. The arguments must outlive the list.
QueryList list_references(const engines::Engine& engine, const database::PackedReferences& references,
                          const std::vector<std::uint64_t>& chosen);

/// Scores the list on the farm, and gives `take` the chunks' conclusions in order.
void score_list(runtime::Farm& farm, const runtime::CheckpointName& name, const std::shared_ptr<ChunkScorer>& work,
                const Plan& plan, const QueryList& list, const TakeConclusion& take);

/// The same on this thread alone.
void score_list_here(ChunkScorer& work, const QueryList& list, const TakeConclusion& take);

}  // namespace ncdseq::pipeline
