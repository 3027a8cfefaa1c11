#pragma once

#include <string>

#include "cli/command.hpp"
#include "ncdseq/results/overwriting.hpp"

namespace ncdseq::cli {

/// --force, for the commands that keep no checkpoint.
Option overwrite_option();

/// Refuses a `path` for the output `option` that is one of the command's inputs or other outputs. Without --force it
/// also refuses one that holds anything but a table, a page or the command's `own` kind of content.
void check_output(const Arguments& arguments, const std::string& option, const std::string& path,
                  results::Content own = results::Content::kReplaceable);

/// The value of an output `option`, once `check_output` has passed it.
std::string output_path(const Arguments& arguments, const std::string& option = "output",
                        results::Content own = results::Content::kReplaceable);

}  // namespace ncdseq::cli
