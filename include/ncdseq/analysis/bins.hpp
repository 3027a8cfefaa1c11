#pragma once

// One call for all the contigs of a query file: a bin, or an assembly.

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "ncdseq/store/result.hpp"

namespace ncdseq::analysis {

struct Bin {
  std::uint64_t contigs = 0;
  std::uint64_t bases = 0;
  std::vector<labels::TaxonId> calls;  ///< By label column.
  std::vector<double> supports;        ///< The share of the bases in contigs with that call.

  std::string nearest;    ///< The reference that matches most of its bases, if any lines up.
  double identity = NAN;  ///< Where they line up,
  double aligned = NAN;   ///< which is this share of the bases.

  std::optional<std::size_t> new_from;   ///< The first rank at which it belongs to none of the references' taxa.
  std::vector<std::string> disagreeing;  ///< Contigs with another call at a rank that the bin has.
  std::uint64_t disagreeing_bases = 0;
};

/// By query file. A contig's call counts from `min_confidence`.
std::vector<Bin> call_bins(const store::ResultReader& result, double min_confidence);

}  // namespace ncdseq::analysis
