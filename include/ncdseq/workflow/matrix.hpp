#pragma once

#include "ncdseq/export/matrix.hpp"
#include "ncdseq/workflow/options.hpp"

namespace ncdseq::workflow {

inline constexpr std::uint64_t kMaxMatrixSequences = 100'000;

/// Writes the distance of every reference, as a query, to every reference. `options` has no queries.
void write_distance_matrix(cluster::Farm& farm, const ClassifyOptions& options, exports::MatrixFormat format,
                           const RunOptions& run_options);

}  // namespace ncdseq::workflow
