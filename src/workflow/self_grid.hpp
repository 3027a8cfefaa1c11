#pragma once

#include <functional>

#include "ncdseq/workflow/references.hpp"

namespace ncdseq::workflow {

/// A reference as a query, without an id.
neighbours::Query as_query(const reference::PackedReferences& references, std::uint64_t reference);

/// Plans and runs a grid whose queries are `chosen` references of the database itself. Returns false for a dry run.
bool run_self_grid(cluster::Farm& farm, Run& run, References& references, const store::Database& database,
                   bool both_strands, const neighbours::Gathering& gathering, const std::vector<std::uint64_t>& chosen,
                   double disk_bytes, cluster::GridClient& client);

/// Names the workspace of a command whose output may be standard output.
std::string workspace_name(const std::string& command, const std::string& output, const RunOptions& options);

}  // namespace ncdseq::workflow
