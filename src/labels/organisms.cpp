#include "labels/organisms.hpp"

#include <algorithm>
#include <initializer_list>

#include "ncdseq/support/text.hpp"

namespace ncdseq::labels {
namespace {

constexpr std::string_view kCandidatus = "Candidatus ";

bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_small(char letter) { return letter >= 'a' && letter <= 'z'; }

bool has_word(std::string_view name, std::string_view word) {
  const auto is_letter = [&](std::size_t i) { return i < name.size() && (is_capital(name[i]) || is_small(name[i])); };
  for (std::size_t at = name.find(word); at != std::string_view::npos; at = name.find(word, at + 1)) {
    if ((at == 0 || !is_letter(at - 1)) && !is_letter(at + word.size())) return true;
  }
  return false;
}

bool has_any_word(std::string_view name, std::initializer_list<std::string_view> words) {
  return name.contains(' ') && std::ranges::any_of(words, [&](std::string_view word) { return has_word(name, word); });
}

bool has_group_word(std::string_view name) {
  return has_any_word(name, {"group", "subgroup", "clade", "cluster", "subcluster", "complex", "lineage"});
}

bool is_nameless_organism(std::string_view name) {
  return name == "metagenome" || has_any_word(name, {"uncultured", "unidentified", "bacterium", "archaeon",
                                                     "metagenome", "symbiont", "endosymbiont"});
}

/// "Candidatus Pelagibacter" and "[Eubacterium]" without their marks.
std::string_view bare(std::string_view genus) {
  if (genus.starts_with(kCandidatus)) genus.remove_prefix(kCandidatus.size());
  return genus.starts_with('[') && genus.ends_with(']') ? genus.substr(1, genus.size() - 2) : genus;
}

}  // namespace

std::optional<Binomial> binomial_in(std::string_view name) {
  const std::size_t space = name.find(' ', name.starts_with(kCandidatus) ? kCandidatus.size() : 0);
  if (space == std::string_view::npos) return std::nullopt;
  const std::string_view species = name.substr(0, name.find(' ', space + 1));
  const std::string_view genus = bare(name.substr(0, space));
  const std::string_view epithet = species.substr(space + 1);
  if (genus.size() < 2 || !is_capital(genus[0]) || !std::ranges::all_of(genus.substr(1), is_small)) return std::nullopt;
  if (epithet == "sp." || epithet == "sp") return Binomial{name.substr(0, space), {}};
  const bool is_latin =
      epithet.size() > 2 && std::ranges::all_of(epithet, [](char letter) { return is_small(letter) || letter == '-'; });
  const bool names_higher_taxon =
      has_group_word(name) || has_any_word(species, {"sensu", "incertae", "division", "phyla", "phylum", "class",
                                                     "order", "family", "genera", "genus", "unclassified"});
  if (!is_latin || names_higher_taxon || is_nameless_organism(species)) return std::nullopt;
  return Binomial{name.substr(0, space), species};
}

bool is_anonymous(std::string_view name) {
  return has_word(name, "uncultured") || has_word(name, "unidentified") || has_word(name, "metagenome");
}

bool is_organism(std::string_view name) { return is_nameless_organism(name) || binomial_in(name); }

std::string_view species_within(std::string_view genus, std::string_view organism) {
  const auto binomial = binomial_in(organism);
  return binomial && has_word(genus, bare(binomial->genus)) ? binomial->species : std::string_view();
}

bool is_informal_group(std::string_view name) {
  // An unnamed species may cite its group: "Plasmodium sp. gorilla clade G2".
  if (is_nameless_organism(name) || name.contains("sp. ")) return false;
  return has_group_word(name);
}

bool is_placeholder(std::string_view name) {
  return name.starts_with("unclassified ") || name == "environmental samples" || name.ends_with(" incertae sedis");
}

}  // namespace ncdseq::labels
