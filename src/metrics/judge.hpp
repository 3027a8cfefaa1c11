#pragma once

#include <span>
#include <string>
#include <vector>

#include "ncdseq/metrics/scorecard.hpp"
#include "ncdseq/metrics/truth.hpp"

namespace ncdseq::metrics {

/// Scores one file's calls against a truth, whichever program made them. The two sides meet by name.
class Judge {
 public:
  /// The calls are taxa of `called`, which may grow while it is in use.
  Judge(TruthMatcher& matcher, const labels::Labels& called, const std::string& calls_name);

  /// One call and confidence for each column of `called`. No calls at all, or no confidences, is an empty span.
  void add(const std::string& id, const std::string& file_stem, std::span<const labels::TaxonId> calls,
           std::span<const float> confidences);

  /// The scorecards of the columns that both the truth and `called_columns` have. `absent_is_no_call` is for programs
  /// that print nothing for a query without a hit.
  std::vector<Scorecard> finish(const std::vector<std::string>& called_columns, bool absent_is_no_call) &&;

 private:
  struct Column {
    std::size_t in_truth;
    std::size_t in_calls;
    Scorecard card;
  };

  /// Remembers the class of each taxon of one side.
  struct Side {
    const labels::Labels& labels;
    std::vector<Scorecard::ClassId> classes;
    Scorecard::ClassId class_of(labels::TaxonId taxon, Scorecard& card);
  };

  void score(std::optional<std::uint32_t> truth_row, std::span<const labels::TaxonId> calls,
             std::span<const float> confidences);

  const LabelIndex& truth_;
  std::string calls_name_;
  TruthMatcher& matcher_;
  Side true_side_;
  Side called_side_;
  std::vector<Column> columns_;
};

}  // namespace ncdseq::metrics
