// Lineages of bare names. They are ranked by their places if that agrees with every anchor: a name that tells its own
// rank. Otherwise the anchors decide, and a name between them gets a rank only where just one can be meant.

#include <algorithm>

#include "labels/lineage_styles.hpp"
#include "labels/nomenclature.hpp"
#include "labels/organisms.hpp"

namespace ncdseq::labels {
namespace {

/// One for each name, or for each place that a name may have.
using Ranks = std::vector<std::size_t>;

/// PR2 has nine levels, or eight up to version 4, with underscores for spaces and always a species. None for others.
Ranks pr2_ranks(const Names& names, const std::vector<Anchor>& anchors) {
  Ranks ranks{kSuperkingdom, kSupergroup, kDivision, kSubdivision, kClass, kOrder, kFamily, kGenus, kSpecies};
  if (names.size() + 1 == ranks.size()) std::erase(ranks, kSubdivision);
  if (names.size() != ranks.size() || anchors[0] != kSuperkingdom || code_of(names[0]) == Code::kViruses) return {};
  const auto has_space = [](std::string_view name) { return name.contains(' '); };
  const std::string_view species = names.back();
  if (std::ranges::any_of(names, has_space) || species.find('_') == std::string_view::npos || species[0] >= 'a')
    return {};
  // Other lineages may have been given underscores too.
  if (anchors[1] == kKingdom || names[1] == "SAR" || names[1] == "Sar" || names[1] == "Amorphea" ||
      names[1] == "Discoba")
    return {};
  const std::size_t family = std::ranges::find(anchors, kFamily) - anchors.begin();
  if (code_of(names[0]) == Code::kProkaryotes && family < names.size() && ranks[family] != kFamily) return {};
  return ranks;
}

/// The main ranks, under whichever of superkingdom, realm and kingdom the lineage starts with.
Ranks ranks_of_places(const std::vector<Anchor>& anchors) {
  Ranks ranks;
  for (const std::size_t top : {kSuperkingdom, kRealm, kKingdom}) {
    if (ranks.size() < anchors.size() && anchors[ranks.size()] == top) ranks.push_back(top);
  }
  ranks.insert(ranks.end(), kMainRanks.begin() + 1, kMainRanks.end());
  return ranks;
}

bool places_agree(const Names& names, const std::vector<Anchor>& anchors, const Ranks& places) {
  if (names.size() > places.size()) return false;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (anchors[i].value_or(places[i]) != places[i]) return false;
    if (places[i] != kSpecies) continue;
    // NCBI's groups of species, and of genera: "Massilia group;Duganella".
    const bool is_genus = names[i].find('_') == std::string_view::npos && !is_organism(names[i]);
    if (is_informal_group(names[i]) || (is_informal_group(names[i - 1]) && is_genus)) return false;
  }
  return true;
}

/// The main ranks strictly between two.
Ranks ranks_between(std::size_t above, std::size_t below) {
  return {std::ranges::upper_bound(kMainRanks, above),
          std::ranges::lower_bound(kMainRanks, std::max(below, above + 1))};
}

Ranks ranks_by_anchors(const Names& names, const std::vector<Anchor>& anchors) {
  // Eukaryotes have so many clades that a count of names which fits would be chance, and viruses' ranks have suffixes.
  const bool counts_tell = code_of(names[0]) == Code::kProkaryotes;
  Ranks ranks(names.size(), kUnranked);
  std::size_t above = kSuperkingdom;
  std::vector<std::size_t> gap;  // The names since the last anchor that could have a rank.
  bool below_placeholder = false;
  const auto fill_gap = [&](const Ranks& missing) {
    for (std::size_t i = 0; i < std::min(gap.size(), missing.size()); ++i) ranks[gap[i]] = missing[i];
  };
  for (std::size_t i = 0; i < names.size(); ++i) {
    ranks[i] = anchors[i].value_or(kUnranked);
    below_placeholder |= is_placeholder(names[i]);
    if (ranks[i] != kUnranked) {
      const Ranks missing = ranks_between(above, ranks[i]);
      if (counts_tell && missing.size() == gap.size()) fill_gap(missing);
      above = ranks[i];
      gap.clear();
      below_placeholder = false;
    } else if (!anchors[i] && !below_placeholder && !is_informal_group(names[i]) && !is_organism(names[i])) {
      gap.push_back(i);
    }
  }
  // Below the last anchor the ranks go on in turn, as far as the genus.
  const Ranks rest = ranks_between(above, kSpecies);
  const bool fits = gap.size() <= rest.size();
  if (above == kFamily ? counts_tell || fits : counts_tell && fits) fill_gap(rest);
  return ranks;
}

}  // namespace

Lineage infer_ranks(Names names, Maker maker) {
  // GenBank ends a lineage with a full stop.
  if (auto& last = names.back(); last.ends_with('.') && last.find_first_of(" _") == std::string_view::npos)
    last.remove_suffix(1);
  std::vector<Anchor> anchors = find_anchors(names);
  const Ranks places = ranks_of_places(anchors);
  const std::string_view last = names.back();
  const bool is_virus_species = code_of(names[0]) == Code::kViruses && anchors.back() == kSpecies;
  const bool sets_last_aside =
      names.size() > 1 &&
      (maker == Maker::kSilva || (names.size() < places.size() && is_organism(last) && !is_virus_species));
  if (sets_last_aside) {
    names.pop_back();
    anchors.pop_back();
  }
  Ranks ranks = sets_last_aside ? Ranks() : pr2_ranks(names, anchors);
  const bool has_fixed_levels =
      maker == Maker::kUnknown || (maker == Maker::kSilva && code_of(names[0]) == Code::kProkaryotes);
  if (ranks.empty())
    ranks = has_fixed_levels && places_agree(names, anchors, places) ? places : ranks_by_anchors(names, anchors);

  Lineage lineage;
  lineage.inferred = names.size() > 1;
  for (std::size_t i = 0; i < names.size(); ++i) add_name(lineage, ranks[i], names[i]);
  if (sets_last_aside) {
    const auto genus = lineage.ranks.find("genus");
    const auto species = genus == lineage.ranks.end() ? std::string_view() : species_within(genus->second.name, last);
    add_name(lineage, species.empty() ? kUnranked : kSpecies, species.empty() ? last : species);
  }
  return lineage;
}

}  // namespace ncdseq::labels
