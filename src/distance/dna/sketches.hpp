#pragma once

// A sketch is the residues around an indexed seed, at four bits each: enough to turn most chance entries away.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "distance/dna/alphabet.hpp"
#include "distance/dna/part.hpp"

namespace ncdseq::distance::dna {

inline constexpr std::size_t kSketchResidues = 2 * kSketchBytes;
inline constexpr std::size_t kSketchLead = 3;  ///< How many of them come before the seed.

/// Residues with this many stops on each side can be read around any seed without checks.
inline constexpr std::size_t kResiduePadding = kSketchResidues;

inline constexpr auto kSketchLetter =
    group_residues<16>({"A", "KR", "N", "D", "C", "EQ", "G", "H", "IV", "LM", "FY", "P", "S", "T", "W", "*"});

/// One seed of a query, and the entries of its bucket.
struct Probe {
  std::uint32_t position;
  std::uint32_t bucket;
  std::uint32_t first_entry;
  std::uint32_t end_entry;
  std::int32_t min_score;
};

struct SeedHit {
  std::uint32_t position;
  std::uint32_t entry;
};

/// The scores of a residue against the sketch letters, plus kLetterScoreOffset so that none is negative.
using LetterScores = std::array<std::uint8_t, 16>;
inline constexpr int kLetterScoreOffset = 4;
inline constexpr auto kLetterScores = [] {
  std::array<LetterScores, kAminoAcids + 1> scores{};
  for (int residue = 0; residue < kAminoAcids; ++residue) {
    std::array<double, 16> sums{};
    std::array<double, 16> shares{};
    for (int other = 0; other < kAminoAcids; ++other) {
      // A copy favours the members of a group that resemble the residue.
      const int score = kBlosum62[residue][other] + kLetterScoreOffset;
      sums[kSketchLetter[other]] += kUsualShare[other] * (score + 1) * score;
      shares[kSketchLetter[other]] += kUsualShare[other] * (score + 1);
    }
    for (int letter = 0; letter < kSketchLetter[kStop]; ++letter) {
      scores[residue][letter] = (static_cast<int>(2 * sums[letter] / shares[letter]) + 1) / 2;
    }
    scores[residue][kSketchLetter[kStop]] = kLetterScoreOffset - 1;
  }
  scores[kStop].fill(kLetterScoreOffset);
  return scores;
}();

/// Appends the entries whose sketch scores at least a probe's `min_score` against the query's `profile` around it.
void screen_sketches(const Part& part, const LetterScores* profile, std::span<const Probe> probes,
                     std::vector<SeedHit>& hits);

}  // namespace ncdseq::distance::dna
