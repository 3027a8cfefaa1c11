#pragma once

// One name may stand for several taxa: Morganella is a bacterium and a fungus.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ncdseq/labels/labels.hpp"

namespace ncdseq::labels {

/// The names above a taxon, by their places in `kRanks`.
using Ancestry = std::map<std::size_t, std::string>;

Ancestry ancestry_of(const Labels& labels, TaxonId taxon);

/// The highest rank that both know and name differently.
std::optional<std::size_t> first_disagreement(const Ancestry& a, const Ancestry& b);

/// A different text for each of the taxa that have this name, such as "Morganella (Bacteria)".
std::vector<std::string> tell_apart(const std::string& name, const std::vector<Ancestry>& ancestries);

/// The taxa's names, with those that recur in a column told apart.
class DistinctNames {
 public:
  explicit DistinctNames(const Labels& labels);

  /// Empty for kNone.
  const std::string& operator()(TaxonId taxon) const { return taxon == kNone ? none_ : names_[taxon]; }

 private:
  std::vector<std::string> names_;
  std::string none_;
};

}  // namespace ncdseq::labels
