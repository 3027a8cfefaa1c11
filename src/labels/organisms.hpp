#pragma once

// Names of several words: species, organisms and informal groups.

#include <optional>
#include <string_view>

namespace ncdseq::labels {

struct Binomial {
  std::string_view genus;    ///< With its "Candidatus".
  std::string_view species;  ///< Without the strain. Empty for "Bacillus sp.".
};

/// Of a name that starts with a genus and an epithet or "sp.".
std::optional<Binomial> binomial_in(std::string_view name);

/// "Zea mays" or "uncultured bacterium", which cannot be a higher taxon.
bool is_organism(std::string_view name);

/// "uncultured bacterium" or "soil metagenome": not one organism's name.
bool is_anonymous(std::string_view name);

/// The organism's species if it belongs to `genus`, which may join several: "Escherichia-Shigella". Otherwise empty.
std::string_view species_within(std::string_view genus, std::string_view organism);

/// "SAR11 clade" or "Bacillus cereus group". SILVA gives such names ranks, and NCBI does not.
bool is_informal_group(std::string_view name);

/// NCBI's "unclassified Bacillus" or "environmental samples", below which a name may have any rank.
bool is_placeholder(std::string_view name);

}  // namespace ncdseq::labels
