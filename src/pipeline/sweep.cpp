#include "ncdseq/pipeline/sweep.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "ncdseq/pipeline/classify.hpp"
#include "ncdseq/runtime/environment.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::pipeline {
namespace {

using calls::Rule;
using database::Mode;

struct Dependence {
  std::string_view axis;
  std::string_view needs;
  bool (*matters)(const ClassifyOptions&);
};

Mode mode_of(const ClassifyOptions& point) {
  return point.references.database.empty() ? point.references.sampling.mode : Mode::kWhole;
}

constexpr std::array<Dependence, 6> kDependences{{
    {"k", "the rule vote", [](auto& point) { return point.rule == Rule::kVote; }},
    {"group-by", "the rule average", [](auto& point) { return point.rule == Rule::kAverage; }},
    {"per-class", "reference files and balanced sampling",
     [](auto& point) { return mode_of(point) == Mode::kBalanced; }},
    {"fraction", "reference files and proportional sampling",
     [](auto& point) { return mode_of(point) == Mode::kProportional; }},
    {"fragment-length", "reference files and fragments", [](auto& point) { return mode_of(point) != Mode::kWhole; }},
    {"seed", "a random sample",
     [](auto& point) {
       return point.queries.subsample || (mode_of(point) != Mode::kWhole && mode_of(point) != Mode::kFragments);
     }},
}};

void refuse_pointless_axes(const std::vector<SweepPoint>& points) {
  for (const auto& [axis, needs, matters] : kDependences) {
    std::set<std::string> values;
    bool matters_somewhere = false;
    for (const SweepPoint& point : points) {
      if (const auto value = point.coordinates.find(std::string(axis)); value != point.coordinates.end())
        values.insert(value->second);
      matters_somewhere |= matters(point.options);
    }
    if (values.size() > 1 && !matters_somewhere)
      refuse("a sweep over {} is pointless without {}: every point would give the same calls", axis, needs);
  }
}

std::string file_name(const SweepPoint& point) {
  std::vector<std::string> parts;
  for (const auto axis : kSweepAxes) {
    const auto value = point.coordinates.find(std::string(axis));
    if (value != point.coordinates.end()) parts.push_back(fmt::format("{}-{}", axis, value->second));
  }
  std::string name = parts.empty() ? "result" : join(parts, "_");
  std::replace(name.begin(), name.end(), '/', '-');
  return name + ".h5";
}

}  // namespace

Sweep::Sweep(const std::vector<SweepPoint>& points, std::string folder, bool task_per_point)
    : folder_(std::move(folder)) {
  refuse_pointless_axes(points);
  for (const auto axis : kSweepAxes) {
    if (points[0].coordinates.contains(std::string(axis))) axes_.emplace_back(axis);
  }
  std::set<std::string> outputs;
  std::map<std::string, std::size_t> task_of_key;
  for (SweepPoint point : points) {
    if (point.coordinates.contains("k") && point.options.rule != Rule::kVote)
      point.options.policy.k = calls::Policy().k;
    for (const auto& dependence : kDependences) {
      if (!dependence.matters(point.options)) point.coordinates.erase(std::string(dependence.axis));
    }
    point.options.output = std::filesystem::path(folder_) / file_name(point);
    if (!outputs.insert(point.options.output).second) continue;
    const std::size_t task =
        task_of_key.try_emplace(task_per_point ? point.options.output : sharing_key(point.options), tasks_.size())
            .first->second;
    if (task == tasks_.size()) tasks_.emplace_back();
    tasks_[task].push_back(std::move(point));
  }
}

void Sweep::run(runtime::Farm& farm, std::size_t number, const RunOptions& run_options) const {
  if (number < 1 || number > tasks_.size())
    refuse("task {} is out of range: the plan has tasks 1 to {}", number, tasks_.size());
  std::vector<ClassifyOptions> points;
  for (const SweepPoint& point : task(number)) points.push_back(point.options);
  log::note("task {} of {}: {} points", number, tasks_.size(), points.size());
  if (!run_options.dry_run) make_folder(folder_);
  classify_together(farm, points, run_options.dry_run ? "" : points[0].output, run_options);
}

void Sweep::list(TextOutput& out) const {
  out.write("task");
  for (const auto& axis : axes_) out.next_cell(axis);
  out.write("\tresult\n");
  for (std::size_t number = 1; number <= tasks_.size(); ++number) {
    for (SweepPoint point : task(number)) {
      out.print("{}", number);
      for (const auto& axis : axes_) out.next_cell(point.coordinates[axis]);
      out.next_cell(point.options.output);
      out.write("\n");
    }
  }
}

std::optional<std::uint64_t> array_index() {
  for (const char* name : {"SLURM_ARRAY_TASK_ID", "PBS_ARRAY_INDEX", "PBS_ARRAYID", "SGE_TASK_ID"}) {
    if (const auto index = runtime::number_in_environment(name)) return index;
  }
  // LSF gives a job outside any array the index 0.
  const auto index = runtime::number_in_environment("LSB_JOBINDEX");
  return index > 0U ? index : std::nullopt;
}

}  // namespace ncdseq::pipeline
