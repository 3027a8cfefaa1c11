#include "ncdseq/results/report.hpp"

#include <algorithm>
#include <filesystem>

#include "cli/output_path.hpp"
#include "cli/scoring_options.hpp"
#include "cli/shared_options.hpp"
#include "cli/sweep_plan.hpp"

namespace ncdseq::cli {
namespace {

void run_report(const Arguments& flags, runtime::Farm& /*farm*/) {
  const std::string output = output_path(flags);
  if (std::ranges::none_of(flags.operands, [](const std::string& path) { return path.ends_with(".toml"); }))
    return results::write_result_report(samples_of(flags), scoring_of(flags), flags.is_on("amplicons"), output);
  if (flags.operands.size() > 1) refuse("give results, or one sweep plan by itself");
  // A plan's output is the folder of its results.
  Arguments arguments = flags;
  arguments.values.erase("output");
  if (flags.has("results")) arguments.values["output"] = flags.list("results");
  const pipeline::Sweep sweep = read_plan(arguments);
  if (!std::filesystem::is_directory(sweep.folder()))
    refuse("{}: there is no such folder of results: run the sweep, or give --results", sweep.folder());
  results::write_sweep_report(flags.operands[0], pipeline::collect(sweep, sweep_scoring(arguments)), output);
}

/// With the flags that decide which points a plan has.
OptionGroup plan_group() {
  OptionGroup group{"For a plan, with any flags that its sweep was given",
                    {{"results", "FOLDER", "the sweep's output (default: as for sweep)"}}};
  for (const OptionGroup& shared : {reference_group(true), query_group(), call_group()}) {
    std::ranges::copy_if(shared.options, std::back_inserter(group.options), [](const Option& option) {
      return option.name == "db" || option.name == "subsample" ||
             std::ranges::contains(pipeline::kSweepAxes, option.name);
    });
  }
  return group;
}

}  // namespace

Command report_command() {
  return {"report",
          "FILE...",
          "draw results (.h5), or a sweep (its plan, .toml), as one HTML page that works offline",
          "ncdseq report result.h5 --truth truth.tsv -o report.html",
          {{"Page",
            {truth_option(),
             taxonomy_option(),
             sample_option(),
             amplicons_option(),
             {"min-confidence", "P", "that a call needs (default 0 against a truth, and otherwise 0.5)"},
             {"output", "FILE.html", "instead of standard output", 'o'},
             overwrite_option()}},
           plan_group()},
          run_report};
}

}  // namespace ncdseq::cli
