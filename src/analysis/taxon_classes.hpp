#pragma once

#include <map>
#include <string>
#include <vector>

#include "ncdseq/analysis/scorecard.hpp"
#include "ncdseq/labels/homonyms.hpp"

namespace ncdseq::analysis {

/// Sorts the taxa of one column, from the truth and from the calls, into a scorecard's classes. Taxa share a class if
/// they have one name and their lineages do not disagree.
class TaxonClasses {
 public:
  /// What a true taxon knows of its lineage is then known of its class.
  Scorecard::ClassId of_truth(const labels::Labels& labels, labels::TaxonId taxon, Scorecard& card);
  /// Never `other_than`.
  Scorecard::ClassId of_call(const labels::Labels& labels, labels::TaxonId taxon, Scorecard::ClassId other_than,
                             Scorecard& card);

  void give_names(Scorecard& card) const;

 private:
  struct Class {
    Scorecard::ClassId id;
    labels::Ancestry ancestry;
  };

  Class& find(const std::string& name, const labels::Ancestry& ancestry, Scorecard::ClassId other_than,
              Scorecard& card);

  std::map<std::string, std::vector<Class>> by_name_;
};

}  // namespace ncdseq::analysis
