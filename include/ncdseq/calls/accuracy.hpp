#pragma once

#include <span>
#include <string>
#include <vector>

namespace ncdseq::calls {

/// How often calibration found the best guess in one label column to be right.
struct Accuracy {
  double right = 0;   ///< NaN where no probe was called.
  double chance = 0;  ///< What always guessing the probes' commonest label would reach.
};

/// One line on the first and last columns that have a choice of labels; empty if none has.
std::string describe_accuracy(std::span<const Accuracy> accuracies, const std::vector<std::string>& columns);

/// Empty unless the first such column is near chance.
std::string near_chance_warning(std::span<const Accuracy> accuracies, const std::vector<std::string>& columns);

}  // namespace ncdseq::calls
