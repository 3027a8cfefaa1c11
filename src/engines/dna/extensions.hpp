#pragma once

// Extending a hit of protein each way. Most end within a few dozen residues, and those are done many at once.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "engines/dna/copies.hpp"
#include "engines/dna/sketches.hpp"

namespace ncdseq::engines::dna {

inline constexpr int kMaxProteinDrop = 16;  ///< In half bits.

/// Rightwards from a hit, or leftwards from the residue before it.
enum Side : std::uint8_t { kRight, kLeft };

/// Any extension, from where `own` and `gene` point.
Extension extend_protein(const std::uint8_t* own, const std::uint8_t* gene, Side side);

/// Of up to kHits hits.
struct ShortExtensions {
  static constexpr std::size_t kHits = 64;
  static constexpr std::size_t kSteps = 48;
  static constexpr std::uint8_t kUnfinished = 255;  ///< As a score.

  std::array<std::array<std::uint8_t, kHits>, 2> lengths;  ///< By side and hit.
  std::array<std::array<std::uint8_t, kHits>, 2> scores;
};

/// Fills `out[hit / kHits]` for each hit. It reads kSteps bytes each way, whatever lies beyond a stop.
void extend_briefly(const std::uint8_t* own, const std::uint8_t* genes, std::span<const SeedHit> hits,
                    ShortExtensions* out);

}  // namespace ncdseq::engines::dna
