#pragma once

#include <vector>

#include "ncdseq/calls/grouping.hpp"

namespace ncdseq::calls {

/// What is assumed of a group of references before a query is seen.
struct Prior {
  double weight;
  /// Odds, as a logarithm, by which it must be nearer than a named genome: an "uncultured" or "metagenome" record that
  /// is no nearer is that genome's sequence without its name.
  double handicap;
};

/// For each group of `Grouping::by_species`.
std::vector<Prior> priors_of(const database::Catalogue& catalogue, const Grouping& species);

}  // namespace ncdseq::calls
