#pragma once

#include <string>

#include "ncdseq/pipeline/options.hpp"

namespace ncdseq::pipeline {

/// Classifies each sample of a sheet (`sample`, `r1`, optional `r2`; repeated rows are lanes) into SAMPLE.h5 in the
/// folder `options.output`, loading the database once. Finished samples are skipped.
void classify_samples(runtime::Farm& farm, const std::string& sheet, const ClassifyOptions& options,
                      const RunOptions& run_options);

}  // namespace ncdseq::pipeline
