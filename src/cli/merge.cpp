#include "ncdseq/workflow/merge.hpp"

#include "cli/shared_options.hpp"

namespace ncdseq::cli {
namespace {

void run(const Arguments& arguments, cluster::Farm& /*farm*/) {
  workflow::RunOptions options;
  options.force = arguments.is_on("force");
  options.command_line = arguments.command_line;
  workflow::merge(arguments.operands, arguments.required("output"), options);
}

}  // namespace

Command merge_command() {
  return {"merge",
          "SHARD.h5...",
          "join the shards of one run into the result that it gives unsharded",
          "ncdseq merge shard-*.h5 -o result.h5",
          {{"Output", {{"output", "FILE.h5", "the result", 'o'}, force_option()}}},
          run,
          true};
}

}  // namespace ncdseq::cli
