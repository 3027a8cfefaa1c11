#pragma once

#include "cli/arguments.hpp"
#include "ncdseq/pipeline/sweep.hpp"

namespace ncdseq::cli {

/// The sweep of the plan that `arguments` names. The plan's options are added to them, and flags win.
pipeline::Sweep read_plan(Arguments& arguments);

}  // namespace ncdseq::cli
