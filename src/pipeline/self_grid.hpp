// Runs whose queries are the database's own references.
#pragma once

#include "pipeline/query_list.hpp"
#include "pipeline/references.hpp"

namespace ncdseq::pipeline {

/// Plans the job and, unless it is a dry run, scores it. Returns whether it did.
bool run_self_grid(runtime::Farm& farm, Run& run, References& references, const database::Sampling& sampling,
                   const GridJob& job, const QueryList& queries, double disk_bytes, const TakeConclusion& take);

/// `Run::hold` for a command whose output may be standard output.
void hold_for(const std::string& command, const std::string& output, RunOptions options,
              const std::function<void(Run&)>& work);

}  // namespace ncdseq::pipeline
