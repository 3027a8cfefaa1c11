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
#include "engines/dna/index/density.hpp"
#include "engines/dna/open_frames.hpp"

namespace ncdseq::engines::dna {

/// Residues with this many stops on each side can be read around any seed without checks.
inline constexpr std::size_t kResiduePadding = 16;
/// Hardly a seed is complete with fewer.
inline constexpr std::uint32_t kLeastSeedResidues = 6;

/// A group of similar amino acids.
struct ResidueCode {
  std::string_view letters;
  std::uint32_t value;
  int bits;
};
inline constexpr std::array<ResidueCode, 11> kResidueCodes{{{"ILMV", 0b00, 2},
                                                            {"AST", 0b01, 2},
                                                            {"KR", 0b101, 3},
                                                            {"DN", 0b1000, 4},
                                                            {"EQ", 0b1001, 4},
                                                            {"FY", 0b1100, 4},
                                                            {"G", 0b1110, 4},
                                                            {"P", 0b1111, 4},
                                                            {"H", 0b11011, 5},
                                                            {"W", 0b110100, 6},
                                                            {"C", 0b110101, 6}}};
inline constexpr std::array kSeedOffsets{0, 1, 2, 4, 5, 7, 8, 9, 10, 12, 13};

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
    std::array<Code, kAminoAcids + 1> codes{};
    for (const auto& [letters, value, bits] : kResidueCodes) {
      for (const char letter : letters)
        codes[kResidueLetters.find(letter)] = {std::uint64_t{value} << (kBits - bits), bits};
    }
    codes[kStop] = {kEnd, kBits};
    return codes;
  }();

  std::uint64_t codes = kEnd;
#pragma GCC unroll 16
  for (std::size_t i = kSeedOffsets.size(); i-- > 0;) {
    const Code& code = kCodes[residues[kSeedOffsets[i]]];
    codes = codes >> code.shift | code.value;
  }
  const bool goes_on = codes << (64 - kBits + kKeyBits) != 0;
  return codes >> (kBits - kKeyBits) | (goes_on ? 1 : 0);
}

/// The next kSeedRun positions, from that whose seed a distant homologue is likeliest to have. A seed of glycines and
/// aromatic residues is several times as likely to last as one of alanines. It reads 2 * kSeedRun residues.
std::array<std::uint8_t, kSeedRun> sturdiest_first(const std::uint8_t* residues);

/// A sketch is the residues around a seed, at four bits each. A short one has the first of these, which are no part of
/// the seed.
inline constexpr std::array<int, 2 * kMostCheckBytes> kSketchOffsets{-3, -2, -1, 3, 6, 11, 0,  1,
                                                                     2,  4,  5,  7, 8, 9,  10, 12};
inline constexpr auto kSketchLetter =
    group_residues<16>({"A", "KR", "N", "D", "C", "EQ", "G", "H", "IV", "LM", "FY", "P", "S", "T", "W", "*"});

inline std::uint64_t sketch_of(const std::uint8_t* residues, std::size_t bytes) {
  std::uint64_t sketch = 0;
  for (std::size_t i = 0; i < 2 * bytes; ++i)
    sketch |= std::uint64_t{kSketchLetter[residues[kSketchOffsets[i]]]} << 4 * i;
  return sketch;
}

/// Appends the residues of `frame`, and a stop.
void translate(const Strands& strands, const OpenFrame& frame, Residues& residues);

}  // namespace ncdseq::engines::dna
