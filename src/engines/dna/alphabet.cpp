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

}  // namespace

void encode_bases(std::string_view text, Bases& bases) {
  bases.resize(text.size());
  std::ranges::transform(text, bases.begin(), [](unsigned char letter) { return kBaseOfLetter[letter]; });
}

void write_other_strand(const Bases& bases, Bases& other) {
  other.resize(bases.size());
  std::transform(bases.rbegin(), bases.rend(), other.begin(),
                 [](std::uint8_t base) { return base == kUnknownBase ? base : 3 - base; });
}

void encode_strands(std::string_view text, Strands& strands) {
  encode_bases(text, strands[0]);
  write_other_strand(strands[0], strands[1]);
}

std::string letters_of(const Bases& bases) {
  std::string text(bases.begin(), bases.end());
  decode_in_place(text);
  return text;
}

std::span<std::uint8_t> encode_in_place(std::string& text) {
  const std::span bases(reinterpret_cast<std::uint8_t*>(text.data()), text.size());
  for (std::uint8_t& letter : bases) letter = kBaseOfLetter[letter];
  return bases;
}

void decode_in_place(std::string& text) {
  for (char& base : text) base = "ACGTN"[static_cast<std::uint8_t>(base)];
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
