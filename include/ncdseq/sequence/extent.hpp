#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ncdseq/support/range.hpp"

namespace ncdseq::sequence {

/// A checksum of text that ranks can take in parts: CRC-32 and Adler-32, both of which can be joined.
struct TextSum {
  std::uint64_t bytes = 0;
  std::uint32_t crc = 0;
  std::uint32_t adler = 1;

  void add(std::string_view text);
  void append(const TextSum& next);
  bool operator==(const TextSum&) const = default;
};

/// Consecutive queries of one lane, and the checksums of their text in each of its files.
struct Extent {
  static constexpr std::uint64_t kEndOfLane = UINT64_MAX;

  std::uint64_t lane = 0;
  Range offsets;  ///< As the lane's `LaneCutter` counts them.
  std::array<TextSum, 2> sums{};

  bool operator==(const Extent&) const = default;
};

/// Appends `next`, or lengthens the last by it.
void append_extent(std::vector<Extent>& extents, const Extent& next);

}  // namespace ncdseq::sequence
