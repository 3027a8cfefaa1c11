#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/taxon_classes.hpp"
#include "ncdseq/analysis/scorecard.hpp"
#include "ncdseq/analysis/truth.hpp"

namespace ncdseq::analysis {

/// Scores one file's calls against a truth, whichever program made them. A call is right if it has the true
/// name, and the two lineages do not disagree at any rank that both know.
class Judge {
 public:
  /// The calls are taxa of `called`, which may grow while it is in use.
  Judge(TruthMatcher& matcher, const labels::Labels& called, const std::string& calls_name);

  /// One call and confidence for each column of `called`. No calls at all, or no confidences, is an empty span.
  /// `file` is as for `TruthMatcher::match`.
  void add(const std::string& id, std::optional<std::size_t> file, std::span<const labels::TaxonId> calls,
           std::span<const float> confidences);

  /// The scorecards of the columns that both the truth and `called_columns` have. `absent_is_no_call` is for programs
  /// that print nothing for a query without a hit.
  std::vector<Scorecard> finish(const std::vector<std::string>& called_columns, bool absent_is_no_call) &&;

 private:
  struct Column {
    std::size_t in_truth;
    std::size_t in_calls;
    Scorecard card;
    TaxonClasses classes;
  };

  void score(std::optional<std::uint32_t> truth_row, std::span<const labels::TaxonId> calls,
             std::span<const float> confidences);
  /// The truth's classes come first, so that they do not depend on the calls.
  void sort_new_true_taxa();
  /// For two taxa of one name.
  bool lineages_agree(labels::TaxonId truth, labels::TaxonId call);
  Scorecard::ClassId class_of_wrong_call(labels::TaxonId call, Scorecard::ClassId truth, Column& column);

  const LabelIndex& truth_;
  const labels::Labels& called_;
  std::string calls_name_;
  TruthMatcher& matcher_;
  std::vector<Column> columns_;
  std::vector<Scorecard::ClassId> true_classes_;    ///< By TaxonId.
  std::vector<Scorecard::ClassId> called_classes_;  ///< By TaxonId, once it has been called wrongly.
  std::unordered_map<std::uint64_t, bool> agreements_;
  std::uint64_t queries_with_homonyms_ = 0;
  std::string homonym_example_;
};

}  // namespace ncdseq::analysis
