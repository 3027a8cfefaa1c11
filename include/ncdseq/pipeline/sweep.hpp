#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ncdseq/analysis/evaluate.hpp"
#include "ncdseq/analysis/trials.hpp"
#include "ncdseq/pipeline/options.hpp"
#include "ncdseq/support/output.hpp"

namespace ncdseq::pipeline {

inline constexpr std::size_t kMaxSweepPoints = 100'000;

/// The options that a sweep can vary.
inline constexpr auto kSweepAxes = std::to_array<std::string_view>(
    {"seed", "compressor", "strand", "sampling", "fragment-length", "per-class", "fraction", "rule", "group-by", "k"});

struct SweepPoint {
  std::map<std::string, std::string> coordinates;  ///< Its value on each axis that bears on it.
  ClassifyOptions options;
};

/// A grid of classify runs, gathered into tasks for a job array. Each point's result is FOLDER/COORDINATES.h5.
class Sweep {
 public:
  /// Merges points that differ only where it makes no difference, such as in k under the nearest rule.
  Sweep(const std::vector<SweepPoint>& points, std::string folder, bool task_per_point);

  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] std::size_t task_count() const { return tasks_.size(); }
  /// `number` counts from 1.
  [[nodiscard]] const std::vector<SweepPoint>& task(std::size_t number) const { return tasks_[number - 1]; }
  [[nodiscard]] const std::vector<std::string>& axes() const { return axes_; }

  /// Does nothing if the task is finished.
  void run(runtime::Farm& farm, std::size_t number, const RunOptions& run_options) const;

  /// Writes one row for each point.
  void list(TextOutput& out) const;

 private:
  std::string folder_;
  std::vector<std::string> axes_;
  std::vector<std::vector<SweepPoint>> tasks_;
};

/// The index of this job in a Slurm, PBS or SGE array.
std::optional<std::uint64_t> array_index();

/// The figures of all points, finished or not, with a warning of the unfinished tasks.
analysis::Trials collect(const Sweep& sweep, const analysis::Scoring& scoring);

}  // namespace ncdseq::pipeline
