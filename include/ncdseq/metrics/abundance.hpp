#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "ncdseq/store/result.hpp"

namespace ncdseq::metrics {

inline constexpr double kDefaultMinConfidence = 0.5;

struct Counting {
  double min_confidence = kDefaultMinConfidence;
  bool by_bases = false;  ///< A query counts as its length, not as one.
};

/// How much of a sample each taxon is. Amounts may be fractional.
struct Abundances {
  /// By TaxonId: what is placed at the taxon and no deeper. The lineage adds up to at most `total`, and so does each
  /// column that stands alone; the rest is unclassified.
  std::vector<double> direct;
  double total = 0;

  /// By TaxonId: what is placed at the taxon or below it.
  [[nodiscard]] std::vector<double> clades(const labels::Labels& labels) const;
  /// The clades of one column that are not empty.
  [[nodiscard]] std::map<std::string, double> by_name(const labels::Labels& labels, std::size_t column) const;
};

/// The source of every profile, composition and taxon table.
Abundances estimate_abundances(const store::ResultReader& result, const Counting& counting);

/// The lowest taxon among a query's calls in `columns`, or kNone.
labels::TaxonId deepest_call(std::span<const labels::TaxonId> calls, Range columns);

/// Whole numbers in proportion to `weights` that add up to `total`, by largest remainders.
std::vector<std::uint64_t> apportion(const std::vector<double>& weights, std::uint64_t total);

}  // namespace ncdseq::metrics
