#include "ncdseq/database/packed_bases.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "ncdseq/sequence/bases.hpp"

namespace ncdseq::database {
namespace {

static_assert(std::endian::native == std::endian::little, "databases are mapped as little-endian arrays");

constexpr auto kLettersOfByte = [] {
  std::array<std::array<char, 4>, 256> table{};
  for (int byte = 0; byte < 256; ++byte) {
    for (int place = 0; place < 4; ++place) table[byte][place] = "ACTG"[byte >> (2 * place) & 3];
  }
  return table;
}();

/// Bits 1 and 2 of the ASCII letters tell the four bases apart; the product gathers them in the top byte.
char pack_four(const char* letters) {
  std::uint32_t word = 0;
  std::memcpy(&word, letters, sizeof word);
  return static_cast<char>((word >> 1 & 0x03030303) * 0x01041040 >> 24);
}

void find_odd_runs(std::string_view bases, std::uint64_t position, std::vector<OddRun>& odd) {
  constexpr std::size_t kBlock = 256;
  const std::size_t earlier_runs = odd.size();
  for (std::size_t block = 0; block < bases.size(); block += kBlock) {
    if (sequence::is_plain(bases.substr(block, kBlock))) continue;
    for (std::size_t i = block; i < std::min(block + kBlock, bases.size()); ++i) {
      if (sequence::is_plain(bases.substr(i, 1))) continue;
      if (odd.size() > earlier_runs && bases[i - 1] == bases[i]) {
        ++odd.back().length;
      } else {
        odd.push_back({position + i, 1, static_cast<unsigned char>(bases[i])});
      }
    }
  }
}

}  // namespace

std::span<const OddRun> runs_in(std::span<const OddRun> odd, Range positions) {
  const auto first = std::partition_point(
      odd.begin(), odd.end(), [&](const OddRun& run) { return run.position + run.length <= positions.begin; });
  return {first, std::partition_point(first, odd.end(), [&](auto& run) { return run.position < positions.end; })};
}

std::string_view PackedBases::bytes_of(Range positions) const {
  return bytes.substr(positions.begin / 4, (positions.end + 3) / 4 - positions.begin / 4);
}

void PackedBases::unpack(Range positions, std::string& out) const {
  const std::size_t start = out.size();
  const std::string_view packed = bytes_of(positions);
  out.resize(start + 4 * packed.size());
  char* letters = out.data() + start;
  for (std::size_t i = 0; i < packed.size(); ++i) {
    std::memcpy(letters + 4 * i, kLettersOfByte[static_cast<unsigned char>(packed[i])].data(), 4);
  }
  std::memmove(letters, letters + positions.begin % 4, positions.size());
  for (const OddRun& run : runs_in(odd, positions)) {
    const std::uint64_t begin = std::max(run.position, positions.begin);
    const std::uint64_t end = std::min(run.position + run.length, positions.end);
    std::fill_n(letters + (begin - positions.begin), end - begin, static_cast<char>(run.letter));
  }
  out.resize(start + positions.size());
}

std::string pack_bases(std::string_view bases, std::uint64_t position, std::vector<OddRun>& odd) {
  std::string packed((bases.size() + 3) / 4, '\0');
  const std::size_t full = bases.size() / 4;
  for (std::size_t i = 0; i < full; ++i) packed[i] = pack_four(bases.data() + 4 * i);
  if (full < packed.size()) packed[full] = pack_four((std::string(bases.substr(4 * full)) + "AAA").data());
  find_odd_runs(bases, position, odd);
  return packed;
}

}  // namespace ncdseq::database
