#include "engines/dna/protein_seeds.hpp"

#include <algorithm>
#include <cmath>

namespace ncdseq::engines::dna {

namespace {

constexpr int kJudgedBits = 20;

/// -log2 of the chance that a member of the group is replaced by another member, under BLOSUM62, for each of its bits.
double frailty_per_bit(const ResidueCode& code) {
  double all = 0;
  double kept = 0;
  for (const char letter : code.letters) {
    const std::size_t own = kResidueLetters.find(letter);
    for (int other = 0; other < kAminoAcids; ++other) {
      const double pairs = kUsualShare[own] * kUsualShare[other] * std::exp2(kBlosum62[own][other] / 2.0);
      all += pairs;
      kept += code.letters.find(kResidueLetters[other]) != std::string_view::npos ? pairs : 0;
    }
  }
  return -std::log2(kept / all) / code.bits;
}

/// Fills the frailties of all keys that start with the `bits` of `prefix`.
void fill_frailties(std::uint32_t prefix, int bits, std::span<const int> per_bit, int frailty, std::vector<std::uint8_t>& all) {
  for (std::size_t group = 0; group < kResidueCodes.size(); ++group) {
    const ResidueCode& code = kResidueCodes[group];
    const int taken = std::min(code.bits, kJudgedBits - bits);
    const std::uint32_t longer = prefix << taken | code.value >> (code.bits - taken);
    if (bits + taken < kJudgedBits) {
      fill_frailties(longer, bits + taken, per_bit, frailty + taken * per_bit[group], all);
    } else {
      all[longer] = (frailty + taken * per_bit[group]) / 16;
    }
  }
}

}  // namespace

int frailty_of(std::uint32_t key) {
  static const auto frailties = [] {
    std::array<int, kResidueCodes.size()> per_bit{};
    std::ranges::transform(kResidueCodes, per_bit.begin(), [](const ResidueCode& code) { return std::lround(256 * frailty_per_bit(code)); });
    std::vector<std::uint8_t> all(1 << kJudgedBits);
    fill_frailties(0, 0, per_bit, 0, all);
    return all;
  }();
  return has_bits(key, kJudgedBits) ? frailties[key >> (kKeyBits - kJudgedBits)] : UINT8_MAX;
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
