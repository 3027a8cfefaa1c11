#pragma once

// Screening seeds by their sketches: enough to turn most chance entries away without visiting their genes.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engines/dna/protein_seeds.hpp"

namespace ncdseq::engines::dna {

/// The scores of a residue against the sketch letters, plus kLetterScoreOffset so that none is negative.
using LetterScores = std::array<std::uint8_t, 16>;
inline constexpr int kLetterScoreOffset = 4;
alignas(64) inline constexpr auto kLetterScores = [] {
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

/// One seed of a query.
class ProteinProbe {
 public:
  static constexpr int kMostBias = 15;
  static constexpr int kBiasStep = 2;  ///< In half bits.

  ProteinProbe() = default;
  ProteinProbe(std::uint32_t at, std::uint32_t key, std::uint32_t bias) : position(at), packed_(key << 4 | bias) {}

  [[nodiscard]] std::uint32_t key() const { return packed_ >> 4; }
  /// What a full sketch would score against any stretch of its composition, in steps.
  [[nodiscard]] int bias() const { return static_cast<int>(packed_ & kMostBias); }

  std::uint32_t position = 0;

 private:
  std::uint32_t packed_ = 0;
};

struct SeedHit {
  std::uint32_t position;
  std::uint32_t entry;
};

/// A far fuller bucket than chance makes is a repeat family, or a motif that all references share, and is passed over.
inline constexpr std::size_t kMostScreenedEntries = 16'384;

/// Appends the entries whose sketch scores `min_score` beyond a probe's bias, against the query `residues` around it.
/// Each probe's come together, and in order. Gives up, and returns false, if there would be over `max_hits`.
bool screen_sketches(const SeedSection& section, const std::uint8_t* residues, std::span<const ProteinProbe> probes,
                     int min_score, std::size_t max_hits, std::vector<SeedHit>& hits);

}  // namespace ncdseq::engines::dna
