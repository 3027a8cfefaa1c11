#pragma once

#include <string>
#include <vector>

#include "ncdseq/pipeline/run.hpp"

namespace ncdseq::pipeline {

/// The main job.
void classify(runtime::Farm& farm, const ClassifyOptions& options, const RunOptions& run_options);

/// Classifies `points` that differ only in their rules and in the sizes of nested samples, computing each distance
/// once. Their progress lies in NAME.partial. A caller with many sets of queries for one database or model has it
/// `opened` once.
void classify_together(runtime::Farm& farm, const std::vector<ClassifyOptions>& points, const std::string& name,
                       const RunOptions& run_options, const std::shared_ptr<engines::Engine>& opened = nullptr);

/// The options, beyond the references and the queries, that decide a result.
std::map<std::string, std::string> call_settings(const ClassifyOptions& point, std::optional<database::Method> method);

/// Points with the same key can be classified together.
std::string sharing_key(const ClassifyOptions& point);

/// The rule that was asked for, or else the compressor's.
calls::Policy policy_for(const ClassifyOptions& point, database::Method method);

}  // namespace ncdseq::pipeline
