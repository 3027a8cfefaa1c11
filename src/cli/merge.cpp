#include "ncdseq/pipeline/merge.hpp"

#include "cli/shared_options.hpp"

namespace ncdseq::cli {
namespace {

void run_merge(const Arguments& arguments, runtime::Farm& /*farm*/) {
  pipeline::RunOptions options;
  options.force = arguments.is_on("force");
  options.command_line = arguments.command_line;
  pipeline::merge(arguments.operands, arguments.required("output"), options);
}

}  // namespace

Command merge_command() {
  return {"merge",
          "SHARD.h5...",
          "join the shards of one run into the result that it gives unsharded",
          "ncdseq merge shard-*.h5 -o result.h5",
          {{"Output", {{"output", "FILE.h5", "the result", 'o'}, force_option()}}},
          run_merge,
          true};
}

}  // namespace ncdseq::cli
