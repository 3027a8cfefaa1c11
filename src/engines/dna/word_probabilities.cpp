// Estimates start from the 64 triplets and add one base of context at a time, each smoothed towards the one before, so
// a reference gets as much detail as its length supports.

#include "engines/dna/word_probabilities.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "engines/dna/alphabet.hpp"

namespace ncdseq::engines::dna {
namespace {

// Pseudocounts: how many observations a prior is worth.
constexpr double kBasePrior = 10;
constexpr double kAminoAcidPrior = 50;
constexpr double kSynonymPrior = 30;
constexpr double kTripletPrior = 100;
constexpr double kCodingContextPrior = 120;
constexpr double kNoncodingContextPrior = 12;

// Genomes differ little in their amino acids, but reliably. Raising the differences to this power classifies better.
constexpr double kAminoAcidEmphasis = 1.5;
constexpr double kStopProbability = 1e-5;

double sum_of(const double* values, int count) { return std::accumulate(values, values + count, 0.0); }

void normalise(WordTable& triplets) {
  const double total = sum_of(triplets.data(), kCodons);
  for (double& value : triplets) value /= total;
}

std::array<double, 4> last_base_counts(const WordTable& triplets) {
  std::array<double, 4> counts{kBasePrior, kBasePrior, kBasePrior, kBasePrior};
  for (int triplet = 0; triplet < kCodons; ++triplet) counts[triplet % 4] += triplets[triplet];
  return counts;
}

/// Amino acids lean on their usual shares, and synonyms on the reference's taste in third bases.
WordTable codon_probabilities(const WordTable& counts) {
  const std::array third_bases = last_base_counts(counts);
  std::array<double, kAminoAcids + 1> residues{};
  std::array<double, kAminoAcids + 1> synonym_weights{};
  for (int codon = 0; codon < kCodons; ++codon) {
    residues[kResidueOfCodon[codon]] += counts[codon];
    synonym_weights[kResidueOfCodon[codon]] += third_bases[codon % 4];
  }

  const double total = sum_of(counts.data(), kCodons);
  WordTable probabilities(kCodons, kStopProbability);
  for (int codon = 0; codon < kCodons; ++codon) {
    const int residue = kResidueOfCodon[codon];
    if (residue == kStop) continue;
    const double enrichment = (residues[residue] / kUsualShare[residue] + kAminoAcidPrior) / (total + kAminoAcidPrior);
    const double expected_share = third_bases[codon % 4] / synonym_weights[residue];
    const double synonym_share = (counts[codon] + kSynonymPrior * expected_share) / (residues[residue] + kSynonymPrior);
    probabilities[codon] = kUsualShare[residue] * std::pow(enrichment, kAminoAcidEmphasis) * synonym_share;
  }
  normalise(probabilities);
  return probabilities;
}

/// Triplets lean on the frequencies of their bases.
WordTable triplet_probabilities(const WordTable& counts) {
  const std::array bases = last_base_counts(counts);
  WordTable probabilities(kCodons);
  for (int t = 0; t < kCodons; ++t) probabilities[t] = bases[t / 16] * bases[t / 4 % 4] * bases[t % 4];
  normalise(probabilities);
  for (int t = 0; t < kCodons; ++t) probabilities[t] = counts[t] + kTripletPrior * probabilities[t];
  normalise(probabilities);
  return probabilities;
}

WordTable with_context(const WordTable& counts, WordTable (*without_context)(const WordTable&), double pseudocounts) {
  if (counts.size() == kCodons) return without_context(counts);
  const std::size_t shorter_mask = counts.size() / 4 - 1;
  WordTable shorter_counts(counts.size() / 4);
  for (std::size_t word = 0; word < counts.size(); ++word) shorter_counts[word & shorter_mask] += counts[word];
  const WordTable shorter = with_context(shorter_counts, without_context, pseudocounts);

  // Each base of the triplet is smoothed by itself, because the first has 16 times the third's counts.
  WordTable probabilities(counts.size(), 1.0);
  for (const int group : {16, 4, 1}) {
    for (std::size_t first = 0; first < counts.size(); first += 4 * group) {
      const double* const prior = &shorter[first & shorter_mask];
      const double prior_weight = pseudocounts / sum_of(prior, 4 * group);
      const double total = sum_of(&counts[first], 4 * group) + pseudocounts;
      for (int at = 0; at < 4 * group; at += group) {
        const double share = (sum_of(&counts[first + at], group) + prior_weight * sum_of(prior + at, group)) / total;
        for (int i = 0; i < group; ++i) probabilities[first + at + i] *= share;
      }
    }
  }
  return probabilities;
}

}  // namespace

WordTable coding_probabilities(const WordTable& counts) {
  return with_context(counts, codon_probabilities, kCodingContextPrior);
}

WordTable noncoding_probabilities(const WordTable& counts) {
  return with_context(counts, triplet_probabilities, kNoncodingContextPrior);
}

}  // namespace ncdseq::engines::dna
