#pragma once

// One HTML page with inline SVG: no scripts, and nothing to fetch.

#include <string>
#include <vector>

#include "ncdseq/analysis/evaluate.hpp"
#include "ncdseq/analysis/trials.hpp"

namespace ncdseq::results {

void write_result_report(const std::vector<std::string>& paths, const analysis::Scoring& scoring,
                         const std::string& output);

void write_sweep_report(const std::string& plan, const analysis::Trials& trials, const std::string& output);

}  // namespace ncdseq::results
