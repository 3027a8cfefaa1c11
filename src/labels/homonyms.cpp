#include "ncdseq/labels/homonyms.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ncdseq::labels {

Ancestry ancestry_of(const Labels& labels, TaxonId taxon) {
  Ancestry ancestry;
  while ((taxon = labels.taxa[taxon].parent) != kNone) {
    if (const auto rank = rank_of(labels.columns[labels.taxa[taxon].column])) ancestry[*rank] = labels.name(taxon);
  }
  return ancestry;
}

std::optional<std::size_t> first_disagreement(const Ancestry& a, const Ancestry& b) {
  for (const auto& [rank, name] : a) {
    if (const auto other = b.find(rank); other != b.end() && other->second != name) return rank;
  }
  return std::nullopt;
}

std::vector<std::string> tell_apart(const std::string& name, const std::vector<Ancestry>& ancestries) {
  if (ancestries.size() == 1) return {name};
  std::map<Ancestry::value_type, std::size_t> descendants;
  for (const Ancestry& ancestry : ancestries) {
    for (const auto& ancestor : ancestry) ++descendants[ancestor];
  }
  std::vector<std::string> texts;
  std::map<std::string, std::size_t> uses;
  for (const Ancestry& ancestry : ancestries) {
    // The highest of the ancestors that it shares with the fewest.
    const auto telling =
        std::ranges::min_element(ancestry, {}, [&](const auto& ancestor) { return descendants[ancestor]; });
    std::string text = telling == ancestry.end() ? name : fmt::format("{} ({})", name, telling->second);
    if (const std::size_t use = ++uses[text]; use > 1) text += fmt::format(" #{}", use);
    texts.push_back(std::move(text));
  }
  return texts;
}

DistinctNames::DistinctNames(const Labels& labels) : names_(labels.taxa.size()) {
  std::map<std::pair<std::uint32_t, std::string_view>, std::vector<TaxonId>> namesakes;
  for (TaxonId taxon = 0; taxon < std::ssize(labels.taxa); ++taxon)
    namesakes[{labels.taxa[taxon].column, labels.name(taxon)}].push_back(taxon);
  for (const auto& [column_and_name, taxa] : namesakes) {
    std::vector<Ancestry> ancestries;
    for (const TaxonId taxon : taxa) ancestries.push_back(ancestry_of(labels, taxon));
    auto texts = tell_apart(labels.taxa[taxa[0]].name, ancestries);
    for (std::size_t i = 0; i < taxa.size(); ++i) names_[taxa[i]] = std::move(texts[i]);
  }
}

}  // namespace ncdseq::labels
