#include "ncdseq/workflow/build.hpp"

#include "cli/shared_options.hpp"

namespace ncdseq::cli {
namespace {

void run(const Arguments& arguments, cluster::Farm& farm) {
  (void)arguments.required("reference");
  const auto options = reference_options(arguments);
  if (arguments.is_on("append"))
    return workflow::append(farm, options, arguments.required("output"), start_run(arguments, farm));
  workflow::build(farm, options, output_of(arguments), start_run(arguments, farm));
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
             {"append", "", "add the references to the database, under its own settings"}}},
           run_group(false)},
          run,
          true};
}

}  // namespace ncdseq::cli
