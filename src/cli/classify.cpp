#include "ncdseq/pipeline/classify.hpp"

#include "cli/shared_options.hpp"
#include "ncdseq/pipeline/samples.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::cli {
namespace {

OptionGroup model_group() {
  return {
      "Neural model",
      {{"model", "FILE.h5", "a model from train or import, instead of references; --strand is then forward by default"},
       {"mode", "MODE", "the windows of a long query: chunked (default), sliding or first-window"},
       {"stride", "N", "sliding: bases from one window to the next (default 100)"},
       {"no-embeddings", "", "keep no embeddings, which are most of a result's size"},
       device_option()}};
}

/// A config may serve both ways of classifying, and `train` too, so only flags are refused.
void refuse_any(const Arguments& arguments, const OptionGroup& group, std::string_view reason) {
  for (const Option& option : group.options) {
    const bool is_flag = arguments.has(option.name) && !arguments.from_config.contains(option.name);
    if (is_flag && option.name != "seed" && option.name != "strand") refuse("{} {}", dashed(option.name), reason);
  }
}

void read_model_options(const Arguments& arguments, pipeline::ClassifyOptions& options) {
  for (const OptionGroup& group : {reference_group(true), call_group()})
    refuse_any(arguments, group, "is for classifying by references: leave it out with --model");
  if (arguments.has("db") || arguments.has("reference"))
    refuse("the config gives both a model and references: choose one");
  options.model = arguments.text("model");
  engines::NetworkOptions& model = options.engine.network;
  const char* implied = arguments.has("stride") ? "sliding" : "chunked";
  model.mode = static_cast<neural::Mode>(choose("--mode", arguments.text("mode", implied), neural::kModeNames));
  if (arguments.has("stride") && model.mode != neural::Mode::kSliding) refuse("--stride is for --mode sliding");
  model.stride = arguments.count("stride", 1).value_or(model.stride);
  model.keeps_embeddings = !arguments.is_on("no-embeddings");
  model.device = device_of(arguments);
  options.engine.both_strands &= arguments.has("strand");
}

void run_classify(const Arguments& arguments, runtime::Farm& farm) {
  auto options = classify_options(arguments);
  if (arguments.has("model")) {
    read_model_options(arguments, options);
  } else {
    refuse_any(arguments, model_group(), "needs --model");
    require_references(arguments);
  }
  if (arguments.has("query") == arguments.has("samples"))
    refuse("give the queries by either -q (--query) or --samples");
  options.output = output_of(arguments);
  const pipeline::RunOptions run_options = start_run(arguments, farm);
  if (arguments.has("samples"))
    return pipeline::classify_samples(farm, arguments.text("samples"), options, run_options);
  pipeline::classify(farm, options, run_options);
}

}  // namespace

Command classify_command() {
  OptionGroup queries = query_group();
  queries.options.push_back(
      {"samples", "SHEET", "a table of sample, r1 and r2, or nf-core's: one result each in the folder -o"});
  queries.options.push_back({"shard", "I/N", "classify only part I (from 1) of N, for merge"});
  return {"classify",
          "",
          "call each query's labels, by its nearest references or by a neural model",
          "mpirun --bind-to none -np 4 ncdseq classify --db db.h5 -q reads.fq.gz -o result.h5",
          {reference_group(true),
           queries,
           call_group(),
           model_group(),
           {"Output", {{"output", "FILE.h5", "the result", 'o'}}},
           run_group(true)},
          run_classify,
          true};
}

}  // namespace ncdseq::cli
