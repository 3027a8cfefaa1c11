#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace ncdseq::labels {

/// The columns that form one lineage, from the top down.
inline constexpr auto kRanks = std::to_array<std::string_view>(
    {"superkingdom", "kingdom", "phylum", "class", "order", "family", "genus", "species", "subspecies", "strain"});

/// A column's name as ncdseq writes it: in lower case, and "superkingdom" for each name of the top rank.
std::string column_name(std::string_view typed);

/// The place of a column in `kRanks`.
std::optional<std::size_t> rank_of(std::string_view column);

struct Label {
  std::string name;
  std::uint32_t taxid = 0;  ///< 0 unless it came from a taxonomy.
  bool operator==(const Label&) const = default;
};

/// What is known of one sequence, by column.
using Annotation = std::map<std::string, Label>;

/// The ranks in a lineage string of the GTDB, QIIME or SILVA style; none if `text` is not one.
Annotation parse_lineage(std::string_view text);

/// The same for a lineage anywhere in a FASTA header's description.
Annotation lineage_in_header(std::string_view description);

}  // namespace ncdseq::labels
