#pragma once

#include <string>
#include <vector>

#include "ncdseq/pipeline/options.hpp"

namespace ncdseq::pipeline {

/// Joins all shards of one run, given in any order, into the result that the unsharded run gives.
void merge(const std::vector<std::string>& shard_paths, const std::string& output, const RunOptions& run_options);

}  // namespace ncdseq::pipeline
