#pragma once

// Hosts whose DNA fills many samples and few references. They compete with the references for a call's confidence.

#include <algorithm>
#include <array>
#include <string_view>

namespace ncdseq::calls {

struct Host {
  std::array<std::string_view, 6> lineage;  ///< As NCBI and SILVA name it.

  /// Whether a call of this name would be right for it.
  [[nodiscard]] constexpr bool belongs_to(std::string_view name) const {
    return std::ranges::find(lineage, name) != lineage.end();
  }
};

inline constexpr std::size_t kVertebrate = 0;
inline constexpr std::size_t kPlant = 1;
inline constexpr std::array kHosts{
    Host{{"Eukaryota", "Eukarya", "Metazoa", "Animalia", "Chordata", "Vertebrata"}},
    Host{{"Eukaryota", "Eukarya", "Viridiplantae", "Plantae", "Streptophyta", "Magnoliopsida"}}};

}  // namespace ncdseq::calls
