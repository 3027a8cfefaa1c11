#pragma once

// Which species a sample holds, and how much of each. docs/profile.md has the method.

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "ncdseq/analysis/samples.hpp"

namespace ncdseq::analysis {

enum class Status : std::uint8_t {
  kPresent,
  kRelative,  ///< Not the species itself, but an organism that the reference lacks.
  kPartial,   ///< Reads match it closely, but too few or on too little of its genome. They are not counted.
  kAbsent,
};
inline std::string name_of(Status status) {
  return std::array{"present", "relative", "partial", "absent"}[std::to_underlying(status)];
}

struct Finding {
  std::string species;    ///< Or the name of a reference that has no such label.
  labels::TaxonId taxon;  ///< Its lowest rank, down to species.
  Status status;
  std::string reference;        ///< The strain that matches best. Breadth and evenness are of it.
  std::uint64_t own_reads = 0;  ///< Nearer to it than to any other species.
  std::uint64_t reads = 0;      ///< With its part of the ambiguous ones.
  double abundance = 0;         ///< Its share of the genome copies of all findings.
  double breadth = 0;
  double evenness = 0;
  double identity = 0;
};

struct Findings {
  std::vector<Finding> found;    ///< Present species and then relatives, each by falling reads.
  std::vector<Finding> partial;  ///< By falling own reads.
  std::uint64_t reads = 0;       ///< All of the sample's.
  std::uint64_t unexplained = 0;

  [[nodiscard]] double share_of(std::uint64_t part) const {
    return reads == 0 ? 0 : static_cast<double>(part) / static_cast<double>(reads);
  }
};

/// The result must have alignments. Amplicons need not cover a genome. A database of genes and a feature table imply
/// them.
Findings find_species(const Sample& sample, bool are_amplicons);

}  // namespace ncdseq::analysis
