#include "ncdseq/pipeline/build.hpp"

#include "cli/shared_options.hpp"

namespace ncdseq::cli {
namespace {

void run_build(const Arguments& arguments, runtime::Farm& farm) {
  const bool upgrades = arguments.is_on("upgrade");
  if (!upgrades) (void)arguments.required("reference");
  auto options = reference_options(arguments);
  options.limits = {arguments.size("max-size").value_or(0), arguments.size("shard-bases", 1).value_or(0)};
  for (const auto& entry : options.limits.settings()) options.stated.insert(entry.first);
  const auto run_options = start_run(arguments, farm);
  const bool calibrate = !arguments.is_on("no-calibration");
  if (upgrades || arguments.is_on("append"))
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
             {"upgrade", "", "index the database again from its own bases, in today's format"},
             {"max-size", "SIZE", "dna: thin the index so that the database fits in this, such as 100G"},
             {"shard-bases", "N", "dna: the most bases in a shard, which one node holds whole (default 16G)"},
             {"no-calibration", "", "build faster, and leave calibration to each run"}}},
           run_group(false)},
          run_build,
          true};
}

}  // namespace ncdseq::cli
