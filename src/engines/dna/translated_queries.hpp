#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engines/dna/code_lengths.hpp"
#include "engines/dna/protein_seeds.hpp"

namespace ncdseq::engines::dna {

/// BLOSUM62, with stops so bad that they end any extension.
inline constexpr auto kPairScores = [] {
  std::array<std::array<std::int8_t, 32>, kAminoAcids + 1> scores{};
  for (auto& row : scores) row.fill(-120);
  for (int residue = 0; residue < kAminoAcids; ++residue)
    std::ranges::copy(kBlosum62[residue], scores[residue].begin());
  return scores;
}();

/// The frames of some queries that might be genes, translated, with kResiduePadding stops around each.
struct TranslatedQueries {
  struct Query {
    std::uint32_t bases;
    std::uint32_t first_position;
    std::uint32_t end_position;
    std::uint32_t first_frame;
    std::uint32_t end_frame;
  };

  void assign(std::span<const Strands> queries);

  std::vector<Query> each;
  std::vector<OpenFrame> frames;
  std::vector<std::uint32_t> frame_starts;
  Residues residues;
  std::vector<std::int32_t> bias_before;  ///< The running sum of each residue's bias, in code length units.
};

}  // namespace ncdseq::engines::dna
