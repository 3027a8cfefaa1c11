#pragma once

// The options that several commands take, and their reading.

#include "cli/command.hpp"
#include "ncdseq/pipeline/options.hpp"

namespace ncdseq::cli {

/// The reference files and their labels.
std::vector<Option> labelled_reference_options();
OptionGroup reference_group(bool with_database);
OptionGroup query_group();
OptionGroup call_group();
/// `with_tiles` adds the options of commands that score a grid.
OptionGroup run_group(bool with_tiles);
Option force_option();
Option strand_option();
Option device_option();

pipeline::ReferenceOptions reference_options(const Arguments& arguments);
/// Leaves the output empty.
pipeline::ClassifyOptions classify_options(const Arguments& arguments);
/// Also sets the deadline and the farm's threads and memory.
pipeline::RunOptions start_run(const Arguments& arguments, runtime::Farm& farm);
engines::Device device_of(const Arguments& arguments);
void require_references(const Arguments& arguments);
/// A dry run needs none.
std::string output_of(const Arguments& arguments);

}  // namespace ncdseq::cli
