#include "ncdseq/workflow/sweep.hpp"

#include <algorithm>

#include "cli/shared_options.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::cli {
namespace {

using workflow::kSweepAxes;

std::vector<workflow::SweepPoint> expand(Arguments arguments, const Values& grid, const std::string& plan) {
  std::size_t count = 1;
  for (const auto& [axis, values] : grid) {
    if (std::find(kSweepAxes.begin(), kSweepAxes.end(), axis) == kSweepAxes.end()) {
      refuse("{}: [grid] cannot vary {}: its axes are {}", plan, axis, fmt::join(kSweepAxes, ", "));
    }
    count *= values.size();
    if (count > workflow::kMaxSweepPoints)
      refuse("{}: the grid is over the limit of {} points", plan, with_commas(workflow::kMaxSweepPoints));
  }
  std::vector<workflow::SweepPoint> points(count);
  for (std::size_t index = 0; index < count; ++index) {
    std::size_t rest = index;
    for (auto axis = kSweepAxes.rbegin(); axis != kSweepAxes.rend(); ++axis) {
      const auto varied = grid.find(std::string(*axis));
      if (varied == grid.end()) continue;
      const auto& [name, values] = *varied;
      arguments.values[name] = {points[index].coordinates[name] = values[rest % values.size()]};
      rest /= values.size();
    }
    points[index].options = classify_options(arguments);
  }
  return points;
}

void run(const Arguments& flags, cluster::Farm& farm) {
  const std::string& plan = flags.operands[0];
  Arguments arguments = flags;
  Values grid;
  arguments.add_defaults(read_config(plan, find_command("sweep"), &grid));
  for (auto& [axis, values] : grid) {
    if (flags.has(axis)) values = {flags.text(axis)};
  }
  const std::string folder = arguments.text("output", base_name(plan.substr(0, plan.rfind(".toml"))) + "-results");
  const workflow::Sweep sweep(expand(arguments, grid, plan), folder, arguments.is_on("task-per-point"));

  if (arguments.is_on("count") || arguments.is_on("list") || arguments.is_on("collect")) {
    TextOutput out("-");
    if (arguments.is_on("count")) out.print("{}\n", sweep.task_count());
    if (arguments.is_on("list")) sweep.list(out);
    if (arguments.is_on("collect")) workflow::collect(sweep, out);
    return out.finish();
  }
  require_references(arguments);
  (void)arguments.required("query");
  const auto options = start_run(arguments, farm);
  const auto chosen = arguments.has("task") ? arguments.count("task", 0) : workflow::array_index();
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
           reference_group(true),
           query_group(),
           call_group(),
           run_group(true)},
          run,
          true};
}

}  // namespace ncdseq::cli
