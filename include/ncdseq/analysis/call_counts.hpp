#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ncdseq/analysis/samples.hpp"

namespace ncdseq::analysis {

inline constexpr double kDefaultMinConfidence = 0.5;

struct Counting {
  double min_confidence = kDefaultMinConfidence;
  bool by_bases = false;  ///< A query counts as its length, not as one.
};

/// A sample's calls, counted in reads or bases.
struct CallCounts {
  /// By TaxonId: the calls that end at the taxon. The lineage adds up to at most `total`, and so does each column that
  /// stands alone; the rest is unclassified.
  std::vector<std::uint64_t> direct;
  std::uint64_t total = 0;

  /// By TaxonId: the calls at the taxon or below it.
  [[nodiscard]] std::vector<std::uint64_t> clades(const labels::Labels& labels) const;
};

CallCounts count_calls(const Sample& sample, const Counting& counting);

/// The lowest taxon among a query's calls in `columns`, or kNone.
labels::TaxonId deepest_call(std::span<const labels::TaxonId> calls, Range columns);

/// The columns in which a call counts as one at `column`: that one and any ranks below it, since a lineage may lack a
/// rank.
Range at_or_below(const labels::Labels& labels, std::size_t column);

}  // namespace ncdseq::analysis
