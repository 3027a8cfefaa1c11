#pragma once

// All that is generated from the commands' options.

#include "cli/command.hpp"
#include "ncdseq/support/output.hpp"

namespace ncdseq::cli {

void write_overview(TextOutput& out);
void write_help(const Command& command, TextOutput& out);
void write_version(TextOutput& out);
void write_man_page(TextOutput& out);
/// For bash.
void write_completion(TextOutput& out);

}  // namespace ncdseq::cli
