#pragma once

// One HTML page with inline SVG: no scripts, and nothing to fetch.

#include <string>
#include <vector>

#include "ncdseq/metrics/evaluate.hpp"
#include "ncdseq/metrics/trials.hpp"

namespace ncdseq::exports {

void write_result_report(const std::vector<std::string>& paths, const metrics::Scoring& scoring,
                         const std::string& output);

void write_sweep_report(const std::string& plan, const metrics::Trials& trials, const std::string& output);

}  // namespace ncdseq::exports
