#include "cli/sweep_plan.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "cli/shared_options.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::cli {
namespace {

using pipeline::kSweepAxes;

std::vector<pipeline::SweepPoint> expand(Arguments arguments, const Values& grid, const std::string& plan) {
  std::size_t count = 1;
  for (const auto& [axis, values] : grid) {
    if (std::find(kSweepAxes.begin(), kSweepAxes.end(), axis) == kSweepAxes.end()) {
      refuse("{}: [grid] cannot vary {}: its axes are {}", plan, axis, fmt::join(kSweepAxes, ", "));
    }
    count *= values.size();
    if (count > pipeline::kMaxSweepPoints)
      refuse("{}: the grid is over the limit of {} points", plan, with_commas(pipeline::kMaxSweepPoints));
  }
  std::vector<pipeline::SweepPoint> points(count);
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

}  // namespace

pipeline::Sweep read_plan(Arguments& arguments) {
  const std::string& plan = arguments.operands[0];
  const Arguments flags = arguments;
  Values grid;
  arguments.add_defaults(read_config(plan, find_command("sweep"), &grid));
  for (auto& [axis, values] : grid) {
    if (flags.has(axis)) values = {flags.text(axis)};
  }
  const std::string folder = arguments.text("output", base_name(plan.substr(0, plan.rfind(".toml"))) + "-results");
  return {expand(arguments, grid, plan), folder, arguments.is_on("task-per-point")};
}

}  // namespace ncdseq::cli
