#include "ncdseq/calls/priors.hpp"

#include <algorithm>
#include <map>

#include "labels/organisms.hpp"

namespace ncdseq::calls {

// Among genomes each class of the top rank is as likely as any other, and shares that among its species. Groups that
// differ only in a label outside the lineage share their species' part.
std::vector<Prior> priors_of(const database::Catalogue& catalogue, const Grouping& species) {
  constexpr double kAnonymousHandicap = 6;  // Five substitutions in a short read.
  // A handful of fungi among thousands of microbes do not stand for all eukaryotes. With a whole class's prior they
  // would take a tenth of the reads of new bacteria, by composition alone.
  constexpr double kMostFavour = 24.0;
  const labels::Labels& labels = catalogue.labels;
  const auto lineage_of = [&](std::size_t group) {
    return std::span(species.shared_labels).subspan(group * labels.columns.size(), labels.lineage_depth);
  };
  const bool genes = catalogue.holds_genes();
  const auto species_column = labels.find_column("species");
  const auto species_of = [&](std::size_t group) {
    return species_column && !genes ? species.shared_labels[group * labels.columns.size() + *species_column]
                                    : labels::kNone;
  };
  std::vector<Prior> priors(species.identities.size());
  std::map<labels::TaxonId, double> groups_of_species;
  for (std::size_t group = 0; group < priors.size(); ++group) ++groups_of_species[species_of(group)];
  groups_of_species[labels::kNone] = 1;
  std::map<labels::TaxonId, double> species_of_class;
  const bool by_class = labels.lineage_depth > 0 && !genes;
  for (std::size_t group = 0; group < priors.size(); ++group) {
    const auto is_anonymous = [&](labels::TaxonId taxon) { return labels::is_anonymous(labels.name(taxon)); };
    priors[group] = {1 / groups_of_species[species_of(group)],
                     std::ranges::any_of(lineage_of(group), is_anonymous) ? kAnonymousHandicap : 0};
    if (by_class) species_of_class[lineage_of(group)[0]] += priors[group].weight;
  }
  double least_species = 0;
  for (const auto& entry : species_of_class) least_species = std::max(least_species, entry.second / kMostFavour);
  for (std::size_t group = 0; by_class && group < priors.size(); ++group)
    priors[group].weight /= std::max(species_of_class[lineage_of(group)[0]], least_species);
  return priors;
}

}  // namespace ncdseq::calls
