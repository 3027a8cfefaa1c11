#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ncdseq/labels/ranks.hpp"

namespace ncdseq::labels {

struct Label {
  std::string name;
  std::uint32_t taxid = 0;  ///< 0 unless it came from a taxonomy.
  bool operator==(const Label&) const = default;
};

/// What is known of one sequence, by column.
using Annotation = std::map<std::string, Label>;

/// What a lineage string says. It has no ranks if the text is not a lineage.
struct Lineage {
  Annotation ranks;
  std::vector<std::string> left_out;  ///< The names that have none of `kRanks`, or whose rank cannot be told.
  bool inferred = false;              ///< The ranks were not stated, and come from the names' places and suffixes.
};

Lineage parse_lineage(std::string_view text);

/// The first lineage in a FASTA header, which may start in its id.
Lineage lineage_in_header(std::string_view id, std::string_view description);

/// Whether `lineage_in_header` could find anything.
bool may_hold_lineage(std::string_view id, std::string_view description);

}  // namespace ncdseq::labels
