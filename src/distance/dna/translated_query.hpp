#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "distance/dna/open_frames.hpp"
#include "distance/dna/sketches.hpp"

namespace ncdseq::distance::dna {

inline constexpr int kUnitsPerHalfBit = kUnitsPerBit / 2;

/// BLOSUM62, with stops so bad that they end any extension.
inline constexpr auto kPairScores = [] {
  std::array<std::array<std::int8_t, 32>, kAminoAcids + 1> scores{};
  for (auto& row : scores) row.fill(-100);
  for (int residue = 0; residue < kAminoAcids; ++residue)
    std::ranges::copy(kBlosum62[residue], scores[residue].begin());
  return scores;
}();

/// The frames of a query that might be genes, translated, with kResiduePadding stops around each.
struct TranslatedQuery {
  void assign(const Strands& query);

  std::vector<OpenFrame> frames;
  std::vector<std::uint32_t> frame_starts;
  Residues residues;
  std::vector<LetterScores> profile;      ///< Of each residue.
  std::vector<std::int32_t> bias_before;  ///< The running sum of each residue's bias, in code length units.
};

}  // namespace ncdseq::distance::dna
