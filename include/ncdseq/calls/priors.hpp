#pragma once

#include <vector>

#include "ncdseq/calls/grouping.hpp"

namespace ncdseq::calls {

/// What is assumed of a group of references before a query is seen.
struct Prior {
  double weight;
  bool is_anonymous;  ///< "Uncultured" or "metagenome": probably a named organism's sequence, without the name.
};

/// For each group of `Grouping::by_species`.
std::vector<Prior> priors_of(const database::Catalogue& catalogue, const Grouping& species);

}  // namespace ncdseq::calls
