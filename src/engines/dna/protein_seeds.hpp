#pragma once

// Seeds of translated genes.
//
// A seed is a number of bits, not of residues. Similar amino acids share a code, which is shorter the more common
// they are, and a seed is the first bits of the codes at spaced positions. So every seed is about as rare as any other:
// no time goes to crowded buckets, and a few rare residues are enough to find a copy.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engines/dna/alphabet.hpp"
#include "engines/dna/open_frames.hpp"
#include "engines/dna/part.hpp"

namespace ncdseq::engines::dna {

struct SeedKind {
  int bits;
  std::uint32_t first_bucket;
  std::uint32_t stride;           ///< Residues from one indexed seed to the next.
  std::int32_t min_sketch_score;  ///< In half bits.
};

/// Small references are searched harder: a weaker copy pays for its address there, and they bring few entries.
inline constexpr SeedKind kLargeReferenceSeeds{17, 0, 2, 34};
inline constexpr SeedKind kSmallReferenceSeeds{14, 1U << kLargeReferenceSeeds.bits, 1, 30};
inline constexpr std::uint32_t kSeedBuckets = kSmallReferenceSeeds.first_bucket + (1U << kSmallReferenceSeeds.bits);

/// The codes of the residues at a seed's positions, up to the first stop.
class SeedCodes {
 public:
  explicit SeedCodes(const std::uint8_t* residues) {
    for (const int offset : {10, 9, 8, 7, 5, 4, 2, 1, 0}) {
      const Code& code = kCodes[residues[offset]];
      codes_ = codes_ >> code.shift | code.value;
    }
  }

  [[nodiscard]] bool has(const SeedKind& kind) const { return (codes_ << (64 - kBits + kind.bits)) != 0; }
  [[nodiscard]] std::uint32_t bucket(const SeedKind& kind) const {
    return kind.first_bucket + (codes_ >> (kBits - kind.bits));
  }

 private:
  // The codes stand from the top of kBits down, and a 1 marks their end. A stop shifts out all that follows it.
  static constexpr int kBits = 63;
  static constexpr std::uint64_t kEnd = std::uint64_t{1} << (kBits - 1);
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

  std::uint64_t codes_ = kEnd;
};

/// Appends the residues of `frame`, and a stop.
void translate(const Strands& strands, const OpenFrame& frame, Residues& residues);

/// Fills the residues, residue starts, residue seeds, sketches and gene starts of `part`.
void index_genes(std::span<const Strands> references, std::span<const std::vector<OpenFrame>> genes, int threads,
                 PartDraft& part);

}  // namespace ncdseq::engines::dna
