#pragma once

#include <string>
#include <vector>

#include "ncdseq/workflow/calibration.hpp"

namespace ncdseq::workflow {

/// The main job.
void classify(cluster::Farm& farm, const ClassifyOptions& options, const RunOptions& run_options);

/// Classifies `points` that differ only in their rules and in the sizes of nested samples, computing each distance
/// once. Their progress lies in NAME.partial. A caller with many sets of queries for one database opens it once, and
/// passes its `calibration`.
void classify_together(cluster::Farm& farm, const std::vector<ClassifyOptions>& points, const std::string& name,
                       const RunOptions& run_options, Calibration* calibration = nullptr);

/// The options, beyond the references and the queries, that decide a result.
std::map<std::string, std::string> call_settings(const ClassifyOptions& point, std::optional<distance::Method> method);

/// Points with the same key can be classified together.
std::string sharing_key(const ClassifyOptions& point);

/// The rule that was asked for, or else the compressor's.
neighbours::Policy policy_for(const ClassifyOptions& point, distance::Method method);

}  // namespace ncdseq::workflow
