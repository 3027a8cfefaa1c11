// A run knows its query files by fingerprints, which take no time but miss a change between their samples. So where a
// file has been touched, what was read of it is checked against the sums that were taken then.
#pragma once

#include "pipeline/queries.hpp"

namespace ncdseq::pipeline {

/// `Run::is_finished` for a result.
bool is_result_finished(const Run& run, const QuerySet& queries, const std::string& output,
                        store::Provenance provenance);

/// Forgets a checkpoint of other text from the first difference on.
void check_progress(const QuerySet& queries, runtime::Checkpoint& checkpoint);

}  // namespace ncdseq::pipeline
