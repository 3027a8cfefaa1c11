#include "ncdseq/workflow/classify.hpp"

#include "cli/shared_options.hpp"
#include "ncdseq/workflow/samples.hpp"

namespace ncdseq::cli {
namespace {

void run(const Arguments& arguments, cluster::Farm& farm) {
  auto options = classify_options(arguments);
  require_references(arguments);
  if (arguments.has("query") == arguments.has("samples"))
    refuse("give the queries by either -q (--query) or --samples");
  options.output = output_of(arguments);
  if (!arguments.has("samples")) return workflow::classify(farm, options, start_run(arguments, farm));
  workflow::classify_samples(farm, arguments.text("samples"), options, start_run(arguments, farm));
}

}  // namespace

Command classify_command() {
  OptionGroup queries = query_group();
  queries.options.push_back(
      {"samples", "SHEET", "a table of sample, r1 and optional r2: one result each in the folder -o"});
  queries.options.push_back({"shard", "I/N", "classify only part I (from 1) of N, for merge"});
  return {"classify",
          "",
          "find each query's nearest references and call its labels",
          "mpirun --bind-to none -np 4 ncdseq classify --db db.h5 -q reads.fq.gz -o result.h5",
          {reference_group(true),
           queries,
           call_group(),
           {"Output", {{"output", "FILE.h5", "the result", 'o'}}},
           run_group(true)},
          run,
          true};
}

}  // namespace ncdseq::cli
