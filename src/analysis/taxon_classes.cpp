#include "analysis/taxon_classes.hpp"

namespace ncdseq::analysis {

TaxonClasses::Class& TaxonClasses::find(const std::string& name, const labels::Ancestry& ancestry,
                                        Scorecard::ClassId other_than, Scorecard& card) {
  std::vector<Class>& namesakes = by_name_[name];
  for (Class& known : namesakes) {
    if (known.id != other_than && !labels::first_disagreement(known.ancestry, ancestry)) return known;
  }
  return namesakes.emplace_back(Class{card.add_class(), ancestry});
}

Scorecard::ClassId TaxonClasses::of_truth(const labels::Labels& labels, labels::TaxonId taxon, Scorecard& card) {
  labels::Ancestry ancestry = labels::ancestry_of(labels, taxon);
  Class& found = find(labels.taxa[taxon].name, ancestry, Scorecard::kNoClass, card);
  found.ancestry.merge(ancestry);
  return found.id;
}

Scorecard::ClassId TaxonClasses::of_call(const labels::Labels& labels, labels::TaxonId taxon,
                                         Scorecard::ClassId other_than, Scorecard& card) {
  return find(labels.taxa[taxon].name, labels::ancestry_of(labels, taxon), other_than, card).id;
}

void TaxonClasses::give_names(Scorecard& card) const {
  for (const auto& [name, namesakes] : by_name_) {
    std::vector<labels::Ancestry> ancestries;
    for (const Class& each : namesakes) ancestries.push_back(each.ancestry);
    auto texts = labels::tell_apart(name, ancestries);
    for (std::size_t i = 0; i < texts.size(); ++i) card.name_class(namesakes[i].id, std::move(texts[i]));
  }
}

}  // namespace ncdseq::analysis
