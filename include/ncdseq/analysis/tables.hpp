#pragma once

// The tables of `evaluate`, from one scorecard for each label column.

#include <array>
#include <span>

#include "ncdseq/analysis/bootstrap.hpp"
#include "ncdseq/analysis/scorecard.hpp"
#include "ncdseq/analysis/table.hpp"

namespace ncdseq::analysis {

/// One row a label column. With no resamples, the intervals' columns are left out.
Table summary_table(std::span<const Scorecard> cards, const Bootstrap& bootstrap);
Table class_table(std::span<const Scorecard> cards);
Table confusion_table(std::span<const Scorecard> cards);
Table calibration_table(std::span<const Scorecard> cards);

enum class TableKind { kSummary, kClasses, kConfusion, kCalibration };
inline constexpr auto kTableNames = std::to_array<std::string_view>({"summary", "classes", "confusion", "calibration"});

Table make_table(TableKind kind, std::span<const Scorecard> cards, const Bootstrap& bootstrap);

}  // namespace ncdseq::analysis
