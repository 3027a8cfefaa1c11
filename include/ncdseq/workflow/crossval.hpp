#pragma once

#include <optional>
#include <vector>

#include "ncdseq/metrics/table.hpp"
#include "ncdseq/workflow/folds.hpp"
#include "ncdseq/workflow/options.hpp"

namespace ncdseq::workflow {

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
std::optional<metrics::Table> cross_validate(cluster::Farm& farm, const CrossvalOptions& options,
                                             const RunOptions& run_options);

}  // namespace ncdseq::workflow
