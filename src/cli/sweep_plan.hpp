#pragma once

#include "cli/arguments.hpp"
#include "ncdseq/workflow/sweep.hpp"

namespace ncdseq::cli {

/// The sweep of the plan that `arguments` names. The plan's options are added to them, and flags win.
workflow::Sweep read_plan(Arguments& arguments);

}  // namespace ncdseq::cli
