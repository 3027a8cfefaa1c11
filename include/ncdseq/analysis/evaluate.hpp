#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "ncdseq/analysis/call_counts.hpp"
#include "ncdseq/analysis/scorecard.hpp"
#include "ncdseq/analysis/truth.hpp"

namespace ncdseq::analysis {

/// A truth table, and a taxonomy for taxids in the table or in the queries' ids. Either may be empty.
struct TruthSources {
  std::string table;
  std::string taxonomy;

  [[nodiscard]] bool empty() const { return table.empty() && taxonomy.empty(); }
};

/// A truth, which may be empty, and the confidence that a call needs.
struct Scoring {
  TruthSources truth;
  std::optional<double> min_confidence;

  /// By default best guesses are scored against a truth, and only confident calls are counted without one.
  [[nodiscard]] double scored_confidence() const { return min_confidence.value_or(0); }
  [[nodiscard]] double counted_confidence() const { return min_confidence.value_or(kDefaultMinConfidence); }
};

enum class PeerFormat { kKraken, kMmseqsTaxonomy, kM8 };
inline constexpr auto kPeerFormatNames = std::to_array<std::string_view>({"kraken", "mmseqs-taxonomy", "m8"});

/// Another program's calls.
struct PeerOutput {
  std::string path;
  std::optional<PeerFormat> format;  ///< Otherwise told from its first line.
  std::string labels;                ///< Of its taxids or targets, where the taxonomy does not give them.
};

/// Reads a truth once, and scores any number of files against it: one scorecard for each label column in both.
class Evaluator {
 public:
  /// Keeps only `columns` of the truth, if any are named.
  explicit Evaluator(const TruthSources& sources, const std::vector<std::string>& columns = {});
  Evaluator(const Evaluator&) = delete;

  std::vector<Scorecard> score(const store::ResultReader& result, double min_confidence);
  std::vector<Scorecard> score(const PeerOutput& peer);

 private:
  [[nodiscard]] const labels::Taxonomy* taxonomy() const { return taxonomy_ ? &*taxonomy_ : nullptr; }

  std::optional<labels::Taxonomy> taxonomy_;
  LabelIndex truth_;
  TruthMatcher matcher_{truth_};
};

/// Scores `calls.path`, which may also be a result.
std::vector<Scorecard> evaluate_file(const PeerOutput& calls, const Scoring& scoring);

}  // namespace ncdseq::analysis
