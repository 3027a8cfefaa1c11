#pragma once

#include <optional>
#include <vector>

#include "ncdseq/analysis/table.hpp"
#include "ncdseq/pipeline/folds.hpp"
#include "ncdseq/pipeline/options.hpp"

namespace ncdseq::pipeline {

struct CrossvalOptions {
  ClassifyOptions classify;  ///< Without queries. Its output only names the workspace.
  std::vector<std::uint32_t> ks;
  Folding folding;
  /// The first share is the reference, the last the test, and one between them the validation; otherwise they are
  /// folds.
  bool is_split = false;
  std::size_t repeats = 1;
  bool drop_duplicates = false;
};

/// Classifies the references against each other, computing each distance once for all folds, repeats and k.
/// One row for each part, k, label column and repeat, with their mean and deviation. Nothing for a dry run.
std::optional<analysis::Table> cross_validate(runtime::Farm& farm, const CrossvalOptions& options,
                                              const RunOptions& run_options);

}  // namespace ncdseq::pipeline
