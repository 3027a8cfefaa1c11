#include "labels/nomenclature.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "labels/organisms.hpp"

namespace ncdseq::labels {
namespace {

struct Suffix {
  std::string_view letters;
  std::size_t rank;
  /// It counts only right below this rank, since other names end alike: Anaerolineae is a class and no suborder.
  std::optional<std::size_t> below = std::nullopt;
};

// In each table the first that fits counts.
constexpr auto kVirusSuffixes = std::to_array<Suffix>({{"viria", kRealm},
                                                       {"vira", kUnranked},
                                                       {"virae", kKingdom},
                                                       {"virites", kUnranked},
                                                       {"viricota", kPhylum},
                                                       {"viricotina", kUnranked},
                                                       {"viricetes", kClass},
                                                       {"viricetidae", kUnranked},
                                                       {"virales", kOrder},
                                                       {"virineae", kUnranked},
                                                       {"idae", kFamily},
                                                       {"inae", kUnranked},
                                                       {"virus", kUnranked, kGenus},
                                                       {"virus", kGenus},
                                                       {"viroid", kGenus},
                                                       {"satellite", kGenus},
                                                       {"viriform", kGenus}});
constexpr auto kProkaryoteSuffixes = std::to_array<Suffix>({{"ati", kKingdom, kSuperkingdom},
                                                            {"ota", kPhylum},
                                                            {"idae", kUnranked},
                                                            {"ales", kOrder},
                                                            {"ineae", kUnranked, kOrder},
                                                            {"aceae", kFamily},
                                                            {"eae", kUnranked, kFamily}});
constexpr auto kBotanicalSuffixes = std::to_array<Suffix>({{"mycota", kPhylum},
                                                           {"phyta", kPhylum},
                                                           {"mycotina", kUnranked},
                                                           {"phytina", kUnranked},
                                                           {"mycetes", kClass},
                                                           {"phyceae", kClass},
                                                           {"opsida", kClass},
                                                           {"idae", kUnranked},
                                                           {"ales", kOrder},
                                                           {"ineae", kUnranked, kOrder},
                                                           {"aceae", kFamily},
                                                           {"eae", kUnranked, kFamily},
                                                           {"odae", kUnranked, kFamily},
                                                           {"inae", kUnranked, kFamily}});
constexpr auto kZoologicalSuffixes =
    std::to_array<Suffix>({{"idae", kFamily}, {"inae", kUnranked, kFamily}, {"ini", kUnranked, kFamily}});

constexpr auto kSuperkingdoms = std::to_array<std::string_view>({"Bacteria", "Archaea", "Eukaryota", "Viruses"});
constexpr auto kKingdoms = std::to_array<std::string_view>(
    {"Fungi", "Metazoa", "Animalia", "Viridiplantae", "Plantae", "Chloroplastida", "Chromista", "Protista"});
/// The clades that show a lineage to be NCBI's or SILVA's, with any number of levels.
constexpr auto kClades = std::to_array<std::string_view>({"Amorphea",
                                                          "Obazoa",
                                                          "Opisthokonta",
                                                          "Holozoa",
                                                          "Nucletmycea",
                                                          "Amoebozoa",
                                                          "SAR",
                                                          "Sar",
                                                          "TSAR",
                                                          "Alveolata",
                                                          "Stramenopiles",
                                                          "Rhizaria",
                                                          "Archaeplastida",
                                                          "Excavata",
                                                          "Discoba",
                                                          "Metamonada",
                                                          "Haptista",
                                                          "Eumetazoa",
                                                          "Ecdysozoa",
                                                          "Spiralia",
                                                          "Lophotrochozoa",
                                                          "Craniata",
                                                          "Dikarya",
                                                          "Embryophyta",
                                                          "Terrabacteria group",
                                                          "FCB group",
                                                          "PVC group",
                                                          "Patescibacteria group",
                                                          "TACK group",
                                                          "DPANN group",
                                                          "Asgard group",
                                                          "Stenosarchaea group",
                                                          "Methanomada group",
                                                          "Diaforarchaea group",
                                                          "delta/epsilon subdivisions",
                                                          "Bacteria candidate phyla",
                                                          "Satellites"});

bool is_among(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool is_clade(std::string_view name) {
  const bool joins_taxa = name.contains('/') && name.ends_with(" group");
  return joins_taxa || is_among(kClades, name) || name.contains(" viruses") || name.contains(" subgen");
}

/// Among eukaryotes -idae is an animal's or a protist's family, and a plant's or a fungus's subclass.
std::span<const Suffix> suffixes_for(const Names& names) {
  const Code code = code_of(names[0]);
  if (code == Code::kViruses) return kVirusSuffixes;
  if (code == Code::kProkaryotes) return kProkaryoteSuffixes;
  if (is_among(names, "Metazoa") || is_among(names, "Animalia")) return kZoologicalSuffixes;
  const auto is_botanical = [](std::string_view name) {
    return name.ends_with("ales") || name.ends_with("aceae") || name.ends_with("mycota") || name.ends_with("phyta") ||
           name.ends_with("phyceae");
  };
  if (std::ranges::any_of(names, is_botanical)) return kBotanicalSuffixes;
  return kZoologicalSuffixes;
}

/// `above` is the rank of the nearest anchor above the name.
Anchor anchor_of(std::string_view name, std::span<const Suffix> suffixes, std::size_t above) {
  if (is_among(kKingdoms, name)) return above < kKingdom ? kKingdom : kUnranked;
  if (is_clade(name) || is_placeholder(name)) return kUnranked;
  // A suffix tells only on a name of one word.
  const std::size_t start = name.starts_with("Candidatus ") ? name.find(' ') + 1 : 0;
  if (name.find_first_of(" _", start) != std::string_view::npos) return std::nullopt;
  for (const Suffix& suffix : suffixes) {
    if (!name.ends_with(suffix.letters) || suffix.below.value_or(above) != above) continue;
    // A name that is repeated to fill the ranks below it says nothing of them.
    return suffix.rank > above ? Anchor(suffix.rank) : std::nullopt;
  }
  return std::nullopt;
}

/// The first binomial whose genus stands above it anchors both.
void anchor_binomial(const Names& names, std::vector<Anchor>& anchors) {
  std::map<std::string_view, std::size_t> possible_genera;
  for (std::size_t i = 1; i < names.size(); ++i) {
    const auto binomial = anchors[i] ? std::nullopt : binomial_in(names[i]);
    if (const auto genus = binomial ? possible_genera.find(binomial->genus) : possible_genera.end();
        binomial && genus != possible_genera.end()) {
      anchors[genus->second] = kGenus;
      const bool is_pathovar = names[i].contains(" pv. ");
      if (!binomial->species.empty() && !is_pathovar) anchors[i] = kSpecies;
      return;
    }
    if (anchors[i].value_or(kUnranked) < kGenus) possible_genera.clear();
    if (!anchors[i]) possible_genera.emplace(names[i], i);
  }
}

/// A virus's species need not repeat its genus: it is the first name of several words below it.
void anchor_virus_species(const Names& names, std::vector<Anchor>& anchors) {
  for (std::size_t i = std::ranges::find(anchors, kGenus) - anchors.begin(); i < names.size(); ++i) {
    if (is_placeholder(names[i])) return;
    if (anchors[i] || names[i].find(' ') == std::string_view::npos || is_informal_group(names[i])) continue;
    anchors[i] = kSpecies;
    return;
  }
}

}  // namespace

bool is_superkingdom(std::string_view name) { return is_among(kSuperkingdoms, name) || name.starts_with("Eukaryota:"); }

bool is_realm_or_kingdom(std::string_view name) { return is_among(kKingdoms, name) || name.ends_with("viria"); }

Code code_of(std::string_view top) {
  if (top == "Bacteria" || top == "Archaea") return Code::kProkaryotes;
  return top == "Viruses" || top.ends_with("viria") ? Code::kViruses : Code::kEukaryotes;
}

std::vector<Anchor> find_anchors(const Names& names) {
  const auto suffixes = suffixes_for(names);
  std::vector<Anchor> anchors;
  std::size_t above = kSuperkingdom;
  for (const auto name : names) {
    const Anchor anchor = anchors.empty() && is_superkingdom(name) ? kSuperkingdom : anchor_of(name, suffixes, above);
    if (const std::size_t rank = anchor.value_or(kUnranked); rank != kUnranked) above = rank;
    anchors.push_back(anchor);
  }
  if (code_of(names[0]) == Code::kViruses) {
    anchor_virus_species(names, anchors);
  } else {
    anchor_binomial(names, anchors);
  }
  return anchors;
}

}  // namespace ncdseq::labels
