// Constants without a source were chosen on `bench/findings.py DATA held_out`.

#include "analysis/presence.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>

namespace ncdseq::analysis {
namespace {

/// Strains of a species have 95% of their bases in common (Jain and others 2018, doi:10.1038/s41467-018-07641-9).
constexpr double kMostInSpecies = 0.05;
constexpr std::uint64_t kLeastMarks = 10;

Judgement judge_alone(const SpeciesEvidence& evidence) {
  const Divergences& divergences = evidence.divergences;
  if (divergences.reads() == 0) return {};
  const auto& [all, close, matching_bases] = evidence.best_reference().second;
  const bool is_near = divergences.median() <= 0.04;
  if (all.marks() >= kLeastMarks && is_near && all.evenness() >= 0.65) return {Status::kPresent, 0.15, all.evenness()};
  if (all.marks() >= 30 && !is_near && all.evenness() >= 0.55) return {Status::kRelative, 1, all.evenness()};
  if (is_near) return {Status::kPartial, 1, all.evenness()};
  return {};
}

}  // namespace

std::vector<Judgement> judge_genomes(std::span<const SpeciesEvidence> evidence,
                                     std::span<const AlignedReads::Species> species) {
  std::vector<Judgement> judgements;
  std::ranges::transform(evidence, std::back_inserter(judgements), judge_alone);
  if (getenv("KNOB_DUMP")) {
    for (std::size_t i = 0; i < evidence.size(); ++i) {
      const auto& e = evidence[i];
      if (e.divergences.reads() < 3) continue;
      const auto& b = e.best_reference().second;
      std::string others;
      for (auto [o, n] : e.shared) others += fmt::format("{}={};", species[o].name, n);
      fmt::print(stderr, "DUMP\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", species[i].name, e.divergences.reads(),
                 e.sure_reads, e.divergences.median(), e.divergences.reads_within(0.02),
                 e.divergences.reads_within(kMostInSpecies), b.all.marks(), b.all.evenness(), b.close.marks(),
                 b.close.evenness(), others);
    }
  }
  return judgements;
}

std::vector<Judgement> judge_amplicons(std::span<const SpeciesEvidence> evidence) {
  // Of 16S: Kim and others 2014, doi:10.1099/ijs.0.059774-0, and Yarza and others 2014, doi:10.1038/nrmicro3330.
  constexpr double kMostInSpeciesGene = 0.013;
  constexpr double kMostInGenus = 0.055;
  std::vector<Judgement> judgements;
  for (const SpeciesEvidence& each : evidence) {
    Judgement& judgement = judgements.emplace_back();
    if (each.divergences.reads_within(kMostInSpeciesGene) >= 3 && each.sure_reads >= 3) {
      judgement = {Status::kPresent, 0.03};
    } else if (each.divergences.reads_within(kMostInGenus) >= kLeastMarks) {
      judgement = {Status::kRelative, kMostInGenus};
    }
  }
  return judgements;
}

}  // namespace ncdseq::analysis
