#pragma once

// A sketch is the residues around an indexed seed, at four bits each: enough to turn most chance entries away.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engines/dna/alphabet.hpp"
#include "engines/dna/part.hpp"

namespace ncdseq::engines::dna {

inline constexpr std::size_t kSketchResidues = 2 * kSketchBytes;
inline constexpr std::size_t kSketchLead = 3;  ///< How many of them come before the seed.

/// Residues with this many stops on each side can be read around any seed without checks.
inline constexpr std::size_t kResiduePadding = kSketchResidues;

inline constexpr auto kSketchLetter =
    group_residues<16>({"A", "KR", "N", "D", "C", "EQ", "G", "H", "IV", "LM", "FY", "P", "S", "T", "W", "*"});

/// The scores of a residue against the sketch letters, plus kLetterScoreOffset so that none is negative.
using LetterScores = std::array<std::uint8_t, 16>;
inline constexpr int kLetterScoreOffset = 4;
alignas(kRowBytes) inline constexpr auto kLetterScores = [] {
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
class QuerySketch {
 public:
  QuerySketch() = default;
  QuerySketch(std::uint32_t at, std::uint32_t bucket, int min_score)
      : position(at),
        packed_(bucket << 8 | std::min<int>(255, min_score + int{kSketchResidues} * kLetterScoreOffset)) {}

  [[nodiscard]] std::uint32_t bucket() const { return packed_ >> 8; }
  /// The least sum of LetterScores that passes.
  [[nodiscard]] std::uint8_t min_total() const { return packed_ & 255; }

  std::uint32_t position = 0;

 private:
  std::uint32_t packed_ = 0;
};

/// Some probes, and the entries of their bucket, which is not empty.
struct LookUp {
  std::uint32_t first_probe;
  std::uint32_t end_probe;
  std::uint32_t first_entry;
  std::uint32_t end_entry;
};

struct SeedHit {
  std::uint32_t position;
  std::uint32_t source;  ///< The entry's number at first, then what it holds.
};

/// Appends the entries whose sketch passes a probe, given the query `residues` around it. Each probe's come in order.
/// Gives up, and returns false, if there would be more than `max_hits`.
bool screen_sketches(const Part& part, const std::uint8_t* residues, std::span<const QuerySketch> probes,
                     std::span<const LookUp> look_ups, std::size_t max_hits, std::vector<SeedHit>& hits);

}  // namespace ncdseq::engines::dna
