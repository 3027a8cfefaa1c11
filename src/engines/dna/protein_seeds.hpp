#pragma once

// Seeds of translated genes.
//
// A seed is a number of bits, not of residues. Similar amino acids share a code, which is shorter the more common
// they are, and a seed is the first bits of the codes at spaced positions. So every seed is about as rare as any other:
// no time goes to crowded buckets, and a few rare residues are enough to find a copy.

#include <array>
#include <cstddef>
#include <cstdint>

#include "engines/dna/alphabet.hpp"
#include "engines/dna/index/seed_table.hpp"
#include "engines/dna/open_frames.hpp"

namespace ncdseq::engines::dna {

struct ProteinSeedKind {
  TableKind table;
  std::uint32_t stride;  ///< Residues from one indexed seed to the next.
  std::uint32_t most_seeds_in_bucket;
  int least_bits;
  std::int32_t min_sketch_score;  ///< In half bits.
};

/// Small references are searched harder: a weaker copy pays for its address there, and they bring few entries.
inline const ProteinSeedKind kLargeReferenceSeeds{kLargeProteinSeeds, 2, KNOB(LB, 96U), KNOB(LL, 17), KNOB(LS, 5)};
inline const ProteinSeedKind kSmallReferenceSeeds{kSmallProteinSeeds, 1, KNOB(SB, 48U), KNOB(SL, 14), KNOB(SS, 5)};

/// Residues with this many stops on each side can be read around any seed without checks.
inline constexpr std::size_t kResiduePadding = 16;
/// Hardly a seed is complete with fewer.
inline constexpr std::uint32_t kLeastSeedResidues = 6;

/// The codes of the residues at a seed's positions, up to the first stop.
inline std::uint32_t protein_key(const std::uint8_t* residues) {
  // The codes stand from the top of kBits down, and a 1 marks their end. A stop shifts out all that follows it.
  constexpr int kBits = 63;
  constexpr std::uint64_t kEnd = std::uint64_t{1} << (kBits - 1);
  struct Code {
    std::uint64_t value;
    int shift;
  };
  static constexpr auto kCodes = [] {
    constexpr auto kGroup = group_residues<11>({"ILMV", "AST", "KR", "DN", "EQ", "FY", "G", "P", "H", "W", "C"});
    constexpr std::array<Code, 11> kGroupCodes{{{0b00, 2},
                                                {0b01, 2},
                                                {0b101, 3},
                                                {0b1000, 4},
                                                {0b1001, 4},
                                                {0b1100, 4},
                                                {0b1110, 4},
                                                {0b1111, 4},
                                                {0b11011, 5},
                                                {0b110100, 6},
                                                {0b110101, 6}}};
    std::array<Code, kAminoAcids + 1> codes{};
    for (int residue = 0; residue < kAminoAcids; ++residue) {
      const auto [value, bits] = kGroupCodes[kGroup[residue]];
      codes[residue] = {value << (kBits - bits), bits};
    }
    codes[kStop] = {kEnd, kBits};
    return codes;
  }();

  std::uint64_t codes = kEnd;
  for (const int offset : {13, 12, 10, 9, 8, 7, 5, 4, 2, 1, 0}) {
    const Code& code = kCodes[residues[offset]];
    codes = codes >> code.shift | code.value;
  }
  const bool goes_on = codes << (64 - kBits + kKeyBits) != 0;
  return codes >> (kBits - kKeyBits) | (goes_on ? 1 : 0);
}

/// A sketch is the nearest residues that are no part of the seed, at four bits each.
inline constexpr std::array<int, 2 * kSketchBytes> kSketchOffsets{-3, -2, -1, 3, 6, 11};
inline constexpr auto kSketchLetter =
    group_residues<16>({"A", "KR", "N", "D", "C", "EQ", "G", "H", "IV", "LM", "FY", "P", "S", "T", "W", "*"});

inline std::uint32_t sketch_of(const std::uint8_t* residues) {
  std::uint32_t sketch = 0;
  for (std::size_t i = 0; i < kSketchOffsets.size(); ++i) sketch |= kSketchLetter[residues[kSketchOffsets[i]]] << 4 * i;
  return sketch;
}

/// Appends the residues of `frame`, and a stop.
void translate(const Strands& strands, const OpenFrame& frame, Residues& residues);

}  // namespace ncdseq::engines::dna
