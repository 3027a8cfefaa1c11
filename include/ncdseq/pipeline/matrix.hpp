#pragma once

#include "ncdseq/pipeline/options.hpp"
#include "ncdseq/results/matrix.hpp"

namespace ncdseq::pipeline {

inline constexpr std::uint64_t kMaxMatrixSequences = 100'000;

/// Writes the distance of every reference, as a query, to every reference. `options` has no queries.
void write_distance_matrix(runtime::Farm& farm, const ClassifyOptions& options, results::MatrixFormat format,
                           const RunOptions& run_options);

}  // namespace ncdseq::pipeline
