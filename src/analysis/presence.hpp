#pragma once

// Whether a species is in a sample, by its own reads.

#include "analysis/species_evidence.hpp"
#include "ncdseq/analysis/findings.hpp"

namespace ncdseq::analysis {

struct Judgement {
  Status status = Status::kAbsent;
  double most_divergence = 1;  ///< Of the reads that it may take.
  double evenness = NAN;
  bool has_relative = false;  ///< Whose reads it must not take.
};

/// By species, as is the evidence.
std::vector<Judgement> judge_genomes(std::span<const SpeciesEvidence> evidence);
std::vector<Judgement> judge_amplicons(std::span<const SpeciesEvidence> evidence);

}  // namespace ncdseq::analysis
