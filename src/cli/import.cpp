#include "cli/shared_options.hpp"
#include "ncdseq/pipeline/train.hpp"

namespace ncdseq::cli {
namespace {

void run_import(const Arguments& arguments, runtime::Farm& farm) {
  pipeline::import_model(arguments.operands[0], arguments.text("classes"), arguments.required("output"),
                         start_run(arguments, farm));
}

}  // namespace

Command import_command() {
  return {
      "import",
      "WEIGHTS.pth",
      "make a model of ICCTax's published weights, without running any code in them",
      "ncdseq import ICCTax.pth -o icctax.h5",
      {{"Classes", {{"classes", "TABLE", "for weights with other classes: the level, id, name and parent of each"}}},
       {"Output", {{"output", "FILE.h5", "the model", 'o'}, force_option()}}},
      run_import};
}

}  // namespace ncdseq::cli
