#pragma once

// Hosts whose DNA fills many samples and few references. They compete with the references for a call's confidence.

#include <algorithm>
#include <array>
#include <string_view>

#include "ncdseq/labels/labels.hpp"

namespace ncdseq::calls {

struct Host {
  std::string_view phylum;
  std::array<std::string_view, 5> other_taxa;  ///< As NCBI and SILVA name them.

  /// Whether a call of this name would be right for it.
  [[nodiscard]] constexpr bool belongs_to(std::string_view name) const {
    return name == phylum || std::ranges::find(other_taxa, name) != other_taxa.end();
  }
  [[nodiscard]] bool has_phylum_in(const labels::Labels& labels) const {
    return std::ranges::find(labels.taxa, phylum, &labels::Taxon::name) != labels.taxa.end();
  }
};

inline constexpr std::size_t kVertebrate = 0;
inline constexpr std::size_t kPlant = 1;
inline constexpr std::array kHosts{
    Host{"Chordata", {"Eukaryota", "Eukarya", "Metazoa", "Animalia", "Vertebrata"}},
    Host{"Streptophyta", {"Eukaryota", "Eukarya", "Viridiplantae", "Plantae", "Magnoliopsida"}}};

}  // namespace ncdseq::calls
