#pragma once

// The figures that a scorecard gives. One that is not defined is NaN.

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ncdseq/analysis/scorecard.hpp"

namespace ncdseq::analysis {

/// One class against the rest. For ranking, a query scores its confidence if it is called this class, and else 0.
struct ClassScore {
  std::string name;
  std::uint64_t queries = 0;  ///< That truly are of this class.
  std::uint64_t called = 0;
  std::uint64_t correct = 0;
  double average_precision = NAN;
  double auroc = NAN;
  double true_share = 0;
  double predicted_share = 0;

  /// 0 for a class that is never called, as in scikit-learn.
  [[nodiscard]] double precision() const;
  [[nodiscard]] double recall() const;
  [[nodiscard]] double f1() const;
};

/// Every class that is true or predicted, by name.
std::vector<ClassScore> score_classes(const Scorecard& card);

/// The calls whose confidence lies in one tenth of its range.
struct CalibrationBin {
  std::uint64_t calls = 0;
  double confidence = NAN;  ///< Their mean.
  double accuracy = NAN;
};
inline constexpr std::size_t kCalibrationBins = 10;

/// All empty if the calls have no confidences.
std::array<CalibrationBin, kCalibrationBins> calibration(const Scorecard& card);

/// Macro figures are means over the classes that the truth holds.
struct Summary {
  std::string label;
  std::uint64_t queries = 0;  ///< With a known truth.
  std::uint64_t called = 0;   ///< Of those.
  double accuracy = NAN;
  double macro_precision = NAN;
  double macro_recall = NAN;
  double macro_f1 = NAN;
  double accuracy_of_calls = NAN;
  double macro_average_precision = NAN;
  double macro_auroc = NAN;
  double calibration_error = NAN;
  double composition_l1 = NAN;
};

struct Measure {
  std::string_view name;
  double Summary::* value;
};
inline constexpr std::array<Measure, 9> kMeasures{{{"accuracy", &Summary::accuracy},
                                                   {"macro_precision", &Summary::macro_precision},
                                                   {"macro_recall", &Summary::macro_recall},
                                                   {"macro_f1", &Summary::macro_f1},
                                                   {"accuracy_of_calls", &Summary::accuracy_of_calls},
                                                   {"macro_average_precision", &Summary::macro_average_precision},
                                                   {"macro_auroc", &Summary::macro_auroc},
                                                   {"calibration_error", &Summary::calibration_error},
                                                   {"composition_l1", &Summary::composition_l1}}};

Summary summarise(const Scorecard& card);

/// The part of a summary that a confusion matrix of `class_count` classes decides alone.
Summary summarise(std::span<const Scorecard::Pair> confusion, std::size_t class_count);

/// The mean and the sample standard deviation of the values that are not NaN.
struct Spread {
  double mean = NAN;
  double deviation = NAN;
};
Spread spread_of(std::vector<double> values);

}  // namespace ncdseq::analysis
