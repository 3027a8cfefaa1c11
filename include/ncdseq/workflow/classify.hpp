#pragma once

#include <string>
#include <vector>

#include "ncdseq/store/database.hpp"
#include "ncdseq/workflow/options.hpp"

namespace ncdseq::workflow {

/// The main job.
void classify(cluster::Farm& farm, const ClassifyOptions& options, const RunOptions& run_options);

/// Classifies `points` that differ only in their rules and in the sizes of nested samples, computing each distance
/// once. Their progress lies in NAME.partial. `database` is the points' own, if the caller has opened it already.
void classify_together(cluster::Farm& farm, const std::vector<ClassifyOptions>& points, const std::string& name,
                       const RunOptions& run_options, const store::Database* database = nullptr);

/// Points with the same key can be classified together.
std::string sharing_key(const ClassifyOptions& point);

/// The rule that was asked for, or else the compressor's.
neighbours::Policy policy_for(const ClassifyOptions& point, distance::Method method);

}  // namespace ncdseq::workflow
