#include "engines/dna/protein_seeds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ncdseq::engines::dna {

namespace {

/// -log2 of the chance that a member of the group is replaced by another member, under BLOSUM62.
double frailty_of(const ResidueCode& code) {
  double all = 0;
  double kept = 0;
  for (const char letter : code.letters) {
    const std::size_t own = kResidueLetters.find(letter);
    for (int other = 0; other < kAminoAcids; ++other) {
      const double pairs = kUsualShare[own] * kUsualShare[other] * std::exp2(kBlosum62[own][other] / 2.0);
      all += pairs;
      kept += code.letters.contains(kResidueLetters[other]) ? pairs : 0;
    }
  }
  return -std::log2(kept / all);
}

/// In sixteenths of a bit, beyond what as many bits of a usual seed have.
const std::array<std::int8_t, kAminoAcids + 1>& residue_frailties() {
  static const auto frailties = [] {
    constexpr double kUsualPerBit = 0.33;
    std::array<std::int8_t, kAminoAcids + 1> all{};
    for (const ResidueCode& code : kResidueCodes) {
      for (const char letter : code.letters)
        all.at(kResidueLetters.find(letter)) =
            static_cast<std::int8_t>(std::lround(16 * (frailty_of(code) - kUsualPerBit * code.bits)));
    }
    all[kStop] = INT8_MAX;
    return all;
  }();
  return frailties;
}

}  // namespace

std::array<std::uint8_t, kSeedRun> sturdiest_first(const std::uint8_t* residues) {
  constexpr std::size_t kJudgedResidues = 7;
  const auto& frailty = residue_frailties();
  std::array<std::int16_t, kSeedRun + kSeedOffsets[kJudgedResidues - 1]> own;
  for (std::size_t i = 0; i < own.size(); ++i) own[i] = static_cast<std::int16_t>(frailty[residues[i]] * kSeedRun);
  std::array<std::int16_t, kSeedRun> orders;
  std::iota(orders.begin(), orders.end(), 0);
  for (const int offset : std::span(kSeedOffsets).first(kJudgedResidues)) {
    for (std::size_t i = 0; i < kSeedRun; ++i) orders[i] += own[i + offset];
  }
  // Counting takes no branch.
  std::array<std::int16_t, kSeedRun> ranks{};
  for (const std::int16_t other : orders) {
    for (std::size_t i = 0; i < kSeedRun; ++i) ranks[i] += other < orders[i] ? 1 : 0;
  }
  std::array<std::uint8_t, kSeedRun> places{};
  for (std::size_t i = 0; i < kSeedRun; ++i) places[ranks[i]] = i;
  return places;
}

void translate(const Strands& strands, const OpenFrame& frame, Residues& residues) {
  const std::size_t first = residues.size();
  residues.resize(first + frame.codons + 1, kStop);
  const std::uint8_t* const bases = &strands[frame.strand][frame.start];
  for (std::size_t codon = 0; codon < frame.codons; ++codon) residues[first + codon] = residue_at(bases + 3 * codon);
  // A stop inside an open frame is a TGA under genetic code 4.
  constexpr auto kTryptophan = static_cast<std::uint8_t>(kResidueLetters.find('W'));
  std::ranges::replace(std::span(residues).subspan(first, frame.codons), kStop, kTryptophan);
}

}  // namespace ncdseq::engines::dna
