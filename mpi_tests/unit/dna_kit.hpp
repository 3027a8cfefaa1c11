#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "engines/dna/masks.hpp"

namespace ncdseq::engines::dna {

using Texts = std::vector<std::string>;

inline std::string random_bases(std::mt19937& random, std::size_t length) {
  std::string bases(length, 'A');
  for (char& base : bases) base = "ACGT"[random() % 4];
  return bases;
}

inline std::string reverse_complement(std::string bases) {
  std::reverse(bases.begin(), bases.end());
  for (char& base : bases) base = "TGCA"[std::string_view("ACGT").find(base)];
  return bases;
}

inline std::string codon_text(std::size_t codon) {
  return {"ACGT"[codon / 16], "ACGT"[codon / 4 % 4], "ACGT"[codon % 4]};
}

/// Genes and spacers. Each `taste` prefers its own half of the codons.
inline std::string random_genome(std::mt19937& random, std::size_t length, unsigned taste) {
  const std::uint64_t preferred = std::mt19937_64(taste)();
  std::string genome;
  while (genome.size() < length) {
    for (int codons = 0; codons < 300;) {
      const std::size_t codon = random() % kCodons;
      if (kResidueOfCodon[codon] == kStop || ((preferred >> codon & 1) == 0 && random() % 3 != 0)) continue;
      genome += codon_text(codon);
      ++codons;
    }
    genome += "TAA" + random_bases(random, 60);
  }
  return genome.substr(0, length);
}

/// The same protein, with the last base of each codon changed wherever the genetic code allows.
inline std::string recode(std::string gene) {
  for (std::size_t at = 0; at + 3 <= gene.size(); at += 3) {
    std::size_t codon = 0;
    while (codon_text(codon) != gene.substr(at, 3)) ++codon;
    if (kResidueOfCodon[codon ^ 2] == kResidueOfCodon[codon]) gene.replace(at, 3, codon_text(codon ^ 2));
  }
  return gene;
}

template <class Check>
void on_each_instruction_set(Check check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

inline Texts distilled(Texts mates) {
  distil_query(mates);
  return mates;
}

}  // namespace ncdseq::engines::dna
