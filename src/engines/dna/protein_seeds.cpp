#include "engines/dna/protein_seeds.hpp"

#include <algorithm>

namespace ncdseq::engines::dna {

void translate(const Strands& strands, const OpenFrame& frame, Residues& residues) {
  const std::size_t first = residues.size();
  residues.resize(first + frame.codons + 1, kStop);
  const std::uint8_t* const bases = &strands[frame.strand][frame.start];
  for (std::size_t codon = 0; codon < frame.codons; ++codon) residues[first + codon] = residue_at(bases + 3 * codon);
  // A stop inside an open frame is a TGA under genetic code 4.
  constexpr auto kTryptophan = static_cast<std::uint8_t>(kResidueLetters.find('W'));
  std::ranges::replace(std::span(residues).subspan(first, frame.codons), kStop, kTryptophan);
}

}  // namespace ncdseq::engines::dna
