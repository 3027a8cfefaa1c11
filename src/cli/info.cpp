#include "cli/command.hpp"
#include "cli/output_path.hpp"
#include "ncdseq/results/tables.hpp"

namespace ncdseq::cli {
namespace {

void run_info(const Arguments& arguments, runtime::Farm& /*farm*/) {
  TextOutput out(output_path(arguments));
  for (const auto& path : arguments.operands) results::write_info(path, out);
  out.finish();
}

}  // namespace

Command info_command() {
  return {"info",
          "FILE.h5...",
          "show what a file holds and how it was made",
          "ncdseq info result.h5",
          {{"Output", {{"output", "FILE", "instead of standard output", 'o'}, overwrite_option()}}},
          run_info};
}

}  // namespace ncdseq::cli
