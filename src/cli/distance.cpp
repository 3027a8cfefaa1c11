#include "cli/output_path.hpp"
#include "cli/shared_options.hpp"
#include "ncdseq/support/text.hpp"
#include "ncdseq/workflow/matrix.hpp"

namespace ncdseq::cli {
namespace {

void run(const Arguments& arguments, cluster::Farm& farm) {
  auto options = classify_options(arguments);
  require_references(arguments);
  auto& mode = options.references.sampling.mode;
  if (mode == reference::Mode::kAuto && arguments.has("reference")) mode = reference::Mode::kWhole;
  options.output = arguments.text("output");
  const bool is_phylip = options.output.ends_with(".phy") || options.output.ends_with(".phylip");
  const char* by_suffix = options.output.ends_with(".h5") || options.output.ends_with(".hdf5") ? "hdf5"
                          : is_phylip                                                          ? "phylip"
                                                                                               : "tsv";
  const auto format = static_cast<exports::MatrixFormat>(
      choose("--format", arguments.text("format", by_suffix), exports::kMatrixFormatNames));
  // A run knows its own HDF5 file when it is finished, and replaces no other without --force.
  const bool is_hdf5 = format == exports::MatrixFormat::kHdf5;
  check_output(arguments, "output", options.output, is_hdf5 ? exports::Content::kHdf5 : exports::Content::kReplaceable);
  if (is_hdf5 && !arguments.is_on("dry-run")) require_writable(arguments.required("output"));
  workflow::write_distance_matrix(farm, options, format, start_run(arguments, farm));
}

}  // namespace

Command distance_command() {
  return {"distance",
          "",
          "write the distance of every sequence to every other (whole records, unless sampled)",
          "mpirun --bind-to none -np 4 ncdseq distance -r genes.fa -o genes.phy",
          {reference_group(true),
           {"Output",
            {strand_option(),
             {"format", "NAME", "hdf5, tsv or phylip (default: by the output's suffix, else tsv)"},
             {"output", "FILE", "instead of standard output", 'o'}}},
           run_group(true)},
          run,
          true};
}

}  // namespace ncdseq::cli
