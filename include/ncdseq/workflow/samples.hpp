#pragma once

#include <string>

#include "ncdseq/workflow/options.hpp"

namespace ncdseq::workflow {

/// Classifies each sample of a sheet (`sample`, `r1`, optional `r2`; repeated rows are lanes) into SAMPLE.h5 in the
/// folder `options.output`, loading the database once. Finished samples are skipped.
void classify_samples(cluster::Farm& farm, const std::string& sheet, const ClassifyOptions& options,
                      const RunOptions& run_options);

}  // namespace ncdseq::workflow
