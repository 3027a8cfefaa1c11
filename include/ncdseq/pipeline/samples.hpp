#pragma once

#include <string>

#include "ncdseq/pipeline/options.hpp"

namespace ncdseq::pipeline {

/// Classifies each sample of a sheet into SAMPLE.h5 in the
/// folder `options.output`, loading the database once. Finished samples are skipped. Bad input ends only its own
/// sample, and is refused after the others are done.
void classify_samples(runtime::Farm& farm, const std::string& sheet, const ClassifyOptions& options,
                      const RunOptions& run_options);

}  // namespace ncdseq::pipeline
