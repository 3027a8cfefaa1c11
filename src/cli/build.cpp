#include "ncdseq/pipeline/build.hpp"

#include "cli/shared_options.hpp"

namespace ncdseq::cli {
namespace {

void run_build(const Arguments& arguments, runtime::Farm& farm) {
  (void)arguments.required("reference");
  const auto options = reference_options(arguments);
  const auto run_options = start_run(arguments, farm);
  const bool calibrate = !arguments.is_on("no-calibration");
  if (arguments.is_on("append"))
    return pipeline::append(farm, options, arguments.required("output"), run_options, calibrate);
  pipeline::build(farm, options, output_of(arguments), run_options, std::nullopt, calibrate);
}

}  // namespace

Command build_command() {
  return {"build",
          "",
          "make a self-contained database from reference sequences",
          "ncdseq build -r genomes/ --labels labels.tsv --sampling balanced --per-class 2500 -o db.h5",
          {reference_group(false),
           {"Output",
            {{"output", "FILE.h5", "the database", 'o'},
             {"append", "", "add the references to the database, under its own settings"},
             {"no-calibration", "", "build faster, and leave calibration to each run"}}},
           run_group(false)},
          run_build,
          true};
}

}  // namespace ncdseq::cli
