#include "cli/scoring_options.hpp"
#include "cli/shared_options.hpp"
#include "cli/sweep_plan.hpp"

namespace ncdseq::cli {
namespace {

void run_sweep(const Arguments& flags, runtime::Farm& farm) {
  Arguments arguments = flags;
  const pipeline::Sweep sweep = read_plan(arguments);
  if (arguments.is_on("count") || arguments.is_on("list") || arguments.is_on("collect")) {
    TextOutput out("-");
    if (arguments.is_on("count")) out.print("{}\n", sweep.task_count());
    if (arguments.is_on("list")) sweep.list(out);
    if (arguments.is_on("collect"))
      analysis::write_tsv(analysis::trial_table(pipeline::collect(sweep, sweep_scoring(arguments))), out);
    return out.finish();
  }
  require_references(arguments);
  (void)arguments.required("query");
  const auto options = start_run(arguments, farm);
  const auto chosen = arguments.has("task") ? arguments.count("task", 0) : pipeline::array_index();
  if (chosen) return sweep.run(farm, *chosen, options);
  for (std::size_t task = 1; task <= sweep.task_count(); ++task) sweep.run(farm, task, options);
}

}  // namespace

Command sweep_command() {
  return {"sweep",
          "PLAN.toml",
          "classify under every setting of a plan's [grid], as the tasks of a job array",
          "ncdseq sweep configs/paper-balanced.toml -r genomes/ --labels labels.tsv -q reads.fq.gz -o sweep/ --task 3",
          {{"Tasks",
            {{"output", "FOLDER", "where the results go (default: the plan's name, with -results)", 'o'},
             {"list", "", "show each point with its task and its result"},
             {"count", "", "show the number of tasks"},
             {"task", "I", "run this task, from 1 (default: the job array's index, or else every task)"},
             {"task-per-point", "", "make each point a task, instead of sharing distances among points"},
             {"collect", "", "show one table of all points, with the unfinished ones"}}},
           {"Scoring, with --collect", {truth_option(), scored_confidence_option()}},
           reference_group(true),
           query_group(),
           call_group(),
           run_group(true)},
          run_sweep,
          true};
}

}  // namespace ncdseq::cli
