#include "engines/dna/alphabet.hpp"

#include <algorithm>

namespace ncdseq::engines::dna {
namespace {

constexpr auto kBaseOfLetter = [] {
  std::array<std::uint8_t, 256> bases{};
  bases.fill(kUnknownBase);
  for (std::uint8_t base = 0; base < 4; ++base) bases["ACGT"[base]] = base;
  return bases;
}();

// A repeat is kRepeatBases bases that equal those one period earlier, but for two. Periods under 4 divide longer ones.
constexpr std::size_t kRepeatBases = 20;
constexpr std::size_t kShortestPeriod = 4;
constexpr std::size_t kLongestPeriod = 12;
constexpr std::size_t kBasesBetweenChecks = 4;

bool ends_in_repeat(std::uint64_t recent_bases, std::size_t period) {
  constexpr std::uint64_t kLowBits = 0x5555555555555555 >> (64 - 2 * kRepeatBases);
  const std::uint64_t difference = recent_bases ^ (recent_bases >> (2 * period));
  std::uint64_t mismatches = (difference | (difference >> 1)) & kLowBits;
  mismatches &= mismatches - 1;
  mismatches &= mismatches - 1;
  return mismatches == 0;
}

void hide_simple_repeats(Bases& bases) {
  std::uint64_t recent_bases = 0;
  std::size_t known_bases = 0;
  for (std::size_t end = 1; end <= bases.size(); ++end) {
    const std::uint8_t base = bases[end - 1];
    recent_bases = (recent_bases << 2) | (base & 3);
    known_bases = base == kUnknownBase ? 0 : known_bases + 1;
    if (end % kBasesBetweenChecks != 0 && end != bases.size()) continue;
    for (std::size_t period = kShortestPeriod; period <= kLongestPeriod; ++period) {
      if (ends_in_repeat(recent_bases, period) && known_bases >= kRepeatBases + period) {
        std::fill_n(&bases[end - kRepeatBases - period], kRepeatBases + period, kUnknownBase);
        break;
      }
    }
  }
}

}  // namespace

void encode_strands(std::string_view text, Strands& strands) {
  auto& [forward, reverse] = strands;
  forward.resize(text.size());
  reverse.resize(text.size());
  std::transform(text.begin(), text.end(), forward.begin(), [](unsigned char letter) { return kBaseOfLetter[letter]; });
  hide_simple_repeats(forward);
  std::transform(forward.rbegin(), forward.rend(), reverse.begin(),
                 [](std::uint8_t base) { return base == kUnknownBase ? base : 3 - base; });
}

std::uint32_t known_bases(std::span<const std::uint8_t> bases) {
  std::uint32_t unknown = 0;
  for (const std::uint8_t base : bases) unknown += base / kUnknownBase;  // Unlike std::count, this vectorises.
  return bases.size() - unknown;
}

std::uint32_t gc_per_mille(std::span<const std::uint8_t> bases) {
  const std::uint32_t known = known_bases(bases);
  std::uint32_t gc = 0;
  for (const std::uint8_t base : bases) gc += (base ^ (base >> 1)) & 1;
  return known == 0 ? 500 : std::uint64_t{1000} * gc / known;
}

}  // namespace ncdseq::engines::dna
