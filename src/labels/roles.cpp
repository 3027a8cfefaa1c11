#include "labels/roles.hpp"

#include <algorithm>
#include <initializer_list>

#include "ncdseq/labels/lineage.hpp"

namespace ncdseq::labels {

Role role_of(std::string_view typed_name) {
  std::string name = column_name(typed_name);
  if (rank_of(name)) return Role::kRank;
  // "Tax ID", "tax_id" and R's "tax.id" are one name.
  std::erase_if(name, [](char letter) { return std::string_view(" _.-#").contains(letter); });
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  if (is_one_of({"id", "seqid", "sequenceid", "featureid", "otuid", "accession", "assemblyaccession", "query", "read",
                 "readid", "sample", "reference"})) {
    return Role::kId;
  }
  if (is_one_of({"taxid", "taxonid", "taxonomyid", "ncbitaxid", "organismtaxonomicid"})) return Role::kTaxid;
  if (is_one_of({"taxon", "taxonomy", "lineage", "gtdbtaxonomy", "classification"})) return Role::kLineage;
  if (name == "genome") return Role::kGenome;
  return is_one_of({"label", "file", "record", "r1"}) ? Role::kOtherKnown : Role::kUnknown;
}

}  // namespace ncdseq::labels
