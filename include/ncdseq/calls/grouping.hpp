#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ncdseq/database/catalogue.hpp"

namespace ncdseq::calls {

inline constexpr std::string_view kByGenome = "genome";

/// Whether the labels below the species part its references.
enum class Strains { kApart, kPooled };

/// The groups that a rule sums over: genomes, or the labels of one column.
struct Grouping {
  static constexpr std::uint32_t kNoGroup = UINT32_MAX;

  static Grouping by_column(const database::Catalogue& catalogue, const std::string& group_by);
  /// The references that agree in all of their labels, but genomes of no known species stand alone.
  static Grouping by_species(const database::Catalogue& catalogue, Strains strains = Strains::kApart);

  std::vector<std::uint32_t> of_record;
  std::vector<std::uint64_t> identities;  ///< For ties.
  /// Group by group, the labels that all of its records share.
  std::vector<labels::TaxonId> shared_labels;
};

/// The coarsest division of the references that every grouping can be summed from.
struct Cells {
  Cells() = default;
  Cells(const database::Catalogue& catalogue, const std::vector<const Grouping*>& groupings);

  std::vector<std::uint32_t> of_segment;
  std::vector<std::uint32_t> a_record;  ///< For each cell, one of its records.
};

}  // namespace ncdseq::calls
