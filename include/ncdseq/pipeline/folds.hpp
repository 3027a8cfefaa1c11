#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ncdseq/database/catalogue.hpp"

namespace ncdseq::pipeline {

/// How references are shared among folds, or among the parts of a split.
struct Folding {
  std::vector<double> shares;  ///< Of the references, for each fold or part.
  std::string hold_out;        ///< "genome", or a column whose labels each stay within one fold.
  std::string stratify;        ///< Otherwise, the column whose labels are spread evenly. By default the last.
};

inline constexpr std::uint32_t kNoFold = UINT32_MAX;

/// Each segment's fold, or kNoFold for those that are `dropped`. It depends on the seed and not on the files' order.
std::vector<std::uint32_t> assign_folds(const database::Catalogue& catalogue, const Folding& folding,
                                        const std::vector<bool>& dropped, std::uint64_t seed);

}  // namespace ncdseq::pipeline
