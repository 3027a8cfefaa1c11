#pragma once

// One HTML page with inline SVG, which fetches nothing.

#include <string>
#include <vector>

#include "ncdseq/analysis/evaluate.hpp"
#include "ncdseq/analysis/trials.hpp"

namespace ncdseq::results {

void write_result_report(const analysis::SampleSources& samples, const analysis::Scoring& scoring, bool are_amplicons,
                         const std::string& output);

void write_sweep_report(const std::string& plan, const analysis::Trials& trials, const std::string& output);

}  // namespace ncdseq::results
