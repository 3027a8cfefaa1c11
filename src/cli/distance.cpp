#include "cli/output_path.hpp"
#include "cli/shared_options.hpp"
#include "ncdseq/pipeline/matrix.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::cli {
namespace {

void run_distance(const Arguments& arguments, runtime::Farm& farm) {
  auto options = classify_options(arguments);
  require_references(arguments);
  auto& mode = options.references.sampling.mode;
  if (mode == database::Mode::kAuto && arguments.has("reference")) mode = database::Mode::kWhole;
  options.output = arguments.text("output");
  const bool is_phylip = options.output.ends_with(".phy") || options.output.ends_with(".phylip");
  const char* by_suffix = options.output.ends_with(".h5") || options.output.ends_with(".hdf5") ? "hdf5"
                          : is_phylip                                                          ? "phylip"
                                                                                               : "tsv";
  const auto format = static_cast<results::MatrixFormat>(
      choose("--format", arguments.text("format", by_suffix), results::kMatrixFormatNames));
  // A run knows its own HDF5 file when it is finished, and replaces no other without --force.
  const bool is_hdf5 = format == results::MatrixFormat::kHdf5;
  check_output(arguments, "output", options.output, is_hdf5 ? results::Content::kHdf5 : results::Content::kReplaceable);
  if (format == results::MatrixFormat::kPhylip && !options.output.empty())
    check_output(arguments, "output", results::phylip_names_path(options.output));
  if (is_hdf5 && !arguments.is_on("dry-run")) require_writable(arguments.required("output"));
  pipeline::write_distance_matrix(farm, options, format, start_run(arguments, farm));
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
             {"format", "NAME", "hdf5, tsv, phylip or phylip-relaxed (default: by the output's suffix, else tsv)"},
             {"output", "FILE", "instead of standard output", 'o'}}},
           run_group(true)},
          run_distance,
          true};
}

}  // namespace ncdseq::cli
