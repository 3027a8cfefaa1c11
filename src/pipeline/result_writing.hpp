// The last step of a run. Only now are the number of queries and the longest id known, which HDF5's chunks depend on.
// The ranks read the blocks back from the journal and make those chunks; rank 0 only puts them in the file.
#pragma once

#include "ncdseq/pipeline/run.hpp"
#include "ncdseq/store/result.hpp"

namespace ncdseq::pipeline {

inline constexpr const char* kEncodeService = "encode";
runtime::Services::mapped_type encode_service();

/// Publishes the rows of one of a finished grid's calls. The checkpoint gives `header` its sizes and extents.
void write_result(runtime::Farm& farm, const Run& run, const runtime::Checkpoint& checkpoint, std::size_t call,
                  store::ResultHeader header, const database::Catalogue& catalogue, const std::string& path);

}  // namespace ncdseq::pipeline
