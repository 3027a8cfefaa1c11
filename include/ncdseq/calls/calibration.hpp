#pragma once

#include <map>

#include "ncdseq/calls/accuracy.hpp"
#include "ncdseq/calls/caller.hpp"
#include "ncdseq/calls/confidence.hpp"

namespace ncdseq::calls {

/// Queries whose calls are about as sure as each other's. Each class is calibrated apart, so that a query's confidence
/// does not depend on what other queries there are.
struct QueryClass {
  std::uint32_t pieces = 1;
  std::uint32_t length = 0;  ///< Of a piece; 0 means a whole reference.

  auto operator<=>(const QueryClass&) const = default;
};

/// What was learnt for one policy and one class of queries, by label column.
struct Calibration {
  std::vector<ConfidenceModel> models;
  std::vector<Accuracy> accuracies;
  NCDSEQ_FIELDS(models, accuracies)

  /// Appends one for each of the verdict's calls. It never rises down the lineage.
  void add_confidences(const Verdict& verdict, std::size_t lineage_depth, std::vector<float>& out) const;
};

using Calibrations = std::map<QueryClass, Calibration>;

}  // namespace ncdseq::calls
