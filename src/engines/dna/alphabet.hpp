#pragma once

// Bases and amino acids as small integers.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ncdseq::engines::dna {

/// A, C, G and T are 0 to 3, so that 3 - base is the complement.
using Bases = std::vector<std::uint8_t>;
inline constexpr std::uint8_t kUnknownBase = 4;

/// A residue is an index into this text.
using Residues = std::vector<std::uint8_t>;
inline constexpr std::string_view kResidueLetters = "ARNDCQEGHILKMFPSTWYV*";
inline constexpr int kAminoAcids = 20;
inline constexpr std::uint8_t kStop = kAminoAcids;

/// Gives each residue the index of the group that has its letter.
template <std::size_t kGroups>
constexpr auto group_residues(const std::array<std::string_view, kGroups>& groups) {
  std::array<std::uint8_t, kAminoAcids + 1> group_of{};
  for (std::size_t group = 0; group < kGroups; ++group) {
    for (const char letter : groups[group]) group_of[kResidueLetters.find(letter)] = group;
  }
  return group_of;
}

inline constexpr int kCodons = 64;

/// The standard genetic code, from AAA to TTT.
inline constexpr auto kResidueOfCodon = [] {
  constexpr std::string_view kLetters =
      "KNKNTTTTRSRSIIMI"
      "QHQHPPPPRRRRLLLL"
      "EDEDAAAAGGGGVVVV"
      "*Y*YSSSS*CWCLFLF";
  std::array<std::uint8_t, kCodons> residues{};
  for (int codon = 0; codon < kCodons; ++codon) residues[codon] = kResidueLetters.find(kLetters[codon]);
  return residues;
}();

/// The share of each amino acid in UniProtKB/Swiss-Prot.
inline constexpr std::array<double, kAminoAcids> kUsualShare = {0.083, 0.055, 0.041, 0.055, 0.014, 0.039, 0.067,
                                                                0.071, 0.023, 0.059, 0.096, 0.058, 0.024, 0.039,
                                                                0.047, 0.066, 0.053, 0.011, 0.029, 0.069};

/// BLOSUM62 in half bits (Henikoff and Henikoff 1992, doi:10.1073/pnas.89.22.10915).
// clang-format off
inline constexpr std::int8_t kBlosum62[kAminoAcids][kAminoAcids] = {
    { 4,-1,-2,-2, 0,-1,-1, 0,-2,-1,-1,-1,-1,-2,-1, 1, 0,-3,-2, 0},
    {-1, 5, 0,-2,-3, 1, 0,-2, 0,-3,-2, 2,-1,-3,-2,-1,-1,-3,-2,-3},
    {-2, 0, 6, 1,-3, 0, 0, 0, 1,-3,-3, 0,-2,-3,-2, 1, 0,-4,-2,-3},
    {-2,-2, 1, 6,-3, 0, 2,-1,-1,-3,-4,-1,-3,-3,-1, 0,-1,-4,-3,-3},
    { 0,-3,-3,-3, 9,-3,-4,-3,-3,-1,-1,-3,-1,-2,-3,-1,-1,-2,-2,-1},
    {-1, 1, 0, 0,-3, 5, 2,-2, 0,-3,-2, 1, 0,-3,-1, 0,-1,-2,-1,-2},
    {-1, 0, 0, 2,-4, 2, 5,-2, 0,-3,-3, 1,-2,-3,-1, 0,-1,-3,-2,-2},
    { 0,-2, 0,-1,-3,-2,-2, 6,-2,-4,-4,-2,-3,-3,-2, 0,-2,-2,-3,-3},
    {-2, 0, 1,-1,-3, 0, 0,-2, 8,-3,-3,-1,-2,-1,-2,-1,-2,-2, 2,-3},
    {-1,-3,-3,-3,-1,-3,-3,-4,-3, 4, 2,-3, 1, 0,-3,-2,-1,-3,-1, 3},
    {-1,-2,-3,-4,-1,-2,-3,-4,-3, 2, 4,-2, 2, 0,-3,-2,-1,-2,-1, 1},
    {-1, 2, 0,-1,-3, 1, 1,-2,-1,-3,-2, 5,-1,-3,-1, 0,-1,-3,-2,-2},
    {-1,-1,-2,-3,-1, 0,-2,-3,-2, 1, 2,-1, 5, 0,-2,-1,-1,-1,-1, 1},
    {-2,-3,-3,-3,-2,-3,-3,-3,-1, 0, 0,-3, 0, 6,-4,-2,-2, 1, 3,-1},
    {-1,-2,-2,-1,-3,-1,-1,-2,-2,-3,-3,-1,-2,-4, 7,-1,-1,-4,-3,-2},
    { 1,-1, 1, 0,-1, 0, 0, 0,-1,-2,-2, 0,-1,-2,-1, 4, 1,-3,-2,-2},
    { 0,-1, 0,-1,-1,-1,-1,-2,-2,-1,-1,-1,-1,-2,-1, 1, 5,-2,-2, 0},
    {-3,-3,-4,-4,-2,-2,-3,-2,-2,-3,-2,-3,-1, 1,-4,-3,-2,11, 2,-3},
    {-2,-2,-2,-3,-2,-1,-2,-3, 2,-1,-1,-2,-1, 3,-3,-2,-2, 2, 7,-1},
    { 0,-3,-3,-3,-1,-2,-2,-3,-3, 3, 1,-2, 1,-1,-2,-2, 0,-3,-1, 4}};
// clang-format on

/// In bits, for a base of a copy: about the log-odds where nine in ten are the same.
inline constexpr int kMatchScore = 2;
inline constexpr int kMismatchScore = -3;

/// 2^64 over the golden ratio: the high bits of a product with it are well mixed.
inline constexpr std::uint64_t kHashMultiplier = 0x9e3779b97f4a7c15;

/// A sequence, then its reverse complement.
using Strands = std::array<Bases, 2>;

void encode_bases(std::string_view text, Bases& bases);
void write_other_strand(const Bases& bases, Bases& other);
void encode_strands(std::string_view text, Strands& strands);
std::string letters_of(const Bases& bases);

/// The same two in the text's own bytes, so that a chromosome is not held twice.
std::span<std::uint8_t> encode_in_place(std::string& text);
void decode_in_place(std::string& text);

std::uint32_t known_bases(std::span<const std::uint8_t> bases);

/// The share of G and C among the known bases.
std::uint32_t gc_per_mille(std::span<const std::uint8_t> bases);

/// How many bases are marked in a word of two bits a base, by their low bits. Not every CPU has a count of bits.
constexpr int marked_bases(std::uint64_t marks) {
  const std::uint64_t pairs = (marks + (marks >> 2)) & 0x3333333333333333;
  return static_cast<int>((((pairs + (pairs >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101) >> 56);
}

inline std::uint64_t eight_at(const std::uint8_t* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// The low two bits of each of eight bytes, the first lowest.
inline std::uint16_t pack_eight(std::uint64_t bytes) {
  bytes &= 0x0303030303030303;
  bytes = (bytes | bytes >> 6) & 0x000f000f000f000f;
  bytes = (bytes | bytes >> 12) & 0x000000ff000000ff;
  return static_cast<std::uint16_t>(bytes | bytes >> 24);
}

/// Calls `visit(place)` for each of the `flags`, which are 0 or 1, that is set. Their number is a multiple of 64.
template <class Visit>
void for_each_flag(std::span<const std::uint8_t> flags, Visit visit) {
  for (std::size_t first = 0; first < flags.size(); first += 64) {
    std::uint64_t set = 0;
    for (std::size_t word = 0; word < 8; ++word)
      set |= eight_at(&flags[first + 8 * word]) * 0x0102040810204080 >> 56 << 8 * word;
    for (; set != 0; set &= set - 1) visit(first + std::countr_zero(set));
  }
}

/// The codon that starts at `bases`, which are known.
constexpr int codon_at(const std::uint8_t* bases) { return bases[0] * 16 + bases[1] * 4 + bases[2]; }

/// The residue whose codon starts at `bases`. An unknown base gives a stop.
inline std::uint8_t residue_at(const std::uint8_t* bases) {
  static constexpr auto kResidues = [] {
    // Rows of eight make the place a matter of shifts.
    std::array<std::array<std::array<std::uint8_t, 8>, 8>, kUnknownBase + 1> residues{};
    for (auto& plane : residues) {
      for (auto& row : plane) row.fill(kStop);
    }
    for (int codon = 0; codon < kCodons; ++codon)
      residues[codon / 16][codon / 4 % 4][codon % 4] = kResidueOfCodon[codon];
    return residues;
  }();
  return kResidues[bases[0]][bases[1]][bases[2]];
}

/// The last `kLength` bases of a sequence, two bits each and the newest lowest, on both strands.
template <int kLength>
struct RollingWord {
  static constexpr std::uint32_t kMask = ~0U >> (32 - 2 * kLength);

  void push(std::uint32_t base) {
    forward = ((forward << 2) | (base & 3)) & kMask;
    reverse = (reverse >> 2) | ((~base & 3) << (2 * kLength - 2));
    known_bases = base == kUnknownBase ? 0 : known_bases + 1;
  }
  [[nodiscard]] bool known() const { return known_bases >= kLength; }

  std::uint32_t forward = 0;
  std::uint32_t reverse = 0;
  std::uint32_t known_bases = 0;
};

}  // namespace ncdseq::engines::dna
