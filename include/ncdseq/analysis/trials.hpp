#pragma once

// The figures of a sweep's points, and their spread over seeds.

#include <map>
#include <string>
#include <vector>

#include "ncdseq/analysis/scores.hpp"
#include "ncdseq/analysis/table.hpp"

namespace ncdseq::analysis {

using Coordinates = std::map<std::string, std::string>;

/// One label column of one point. An unfinished point has one trial, without figures.
struct SweepTrial {
  std::size_t task = 0;
  Coordinates coordinates;
  std::string result;
  std::string label;
  std::uint64_t references = 0;
  std::uint64_t queries = 0;
  std::uint64_t called = 0;
  std::vector<double> figures;

  [[nodiscard]] bool finished() const { return !figures.empty(); }
};

struct Trials {
  std::vector<std::string> axes;
  std::vector<std::string> measures;  ///< The names of each trial's figures.
  std::vector<SweepTrial> all;

  [[nodiscard]] std::vector<std::string> unfinished_tasks() const;
};

/// The finished trials of one label column that differ only in their seed.
struct Setting {
  Coordinates coordinates;  ///< Without the seed.
  std::string label;
  std::vector<const SweepTrial*> trials;
  double references = 0;  ///< Their mean.
  std::vector<Spread> figures;
};

/// In the order of their first trials.
std::vector<Setting> over_seeds(const Trials& trials);

/// One row a trial: its own figures, then the mean and deviation of each over its setting's seeds.
Table trial_table(const Trials& trials);

}  // namespace ncdseq::analysis
