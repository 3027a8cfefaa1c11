#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ncdseq/support/range.hpp"

namespace ncdseq::database {

/// A run of one letter other than A, C, G and T.
struct OddRun {
  std::uint64_t position;
  std::uint32_t length;
  std::uint32_t letter;
};

/// Bases at two bits each (A, C, T, G are 0 to 3; a byte's first base is its lowest bits), and the runs of other
/// letters.
struct PackedBases {
  std::string_view bytes;
  std::span<const OddRun> odd;  ///< Sorted by position.

  /// Appends the letters at `positions` to `out`.
  void unpack(Range positions, std::string& out) const;
  /// The bytes that hold `positions`.
  [[nodiscard]] std::string_view bytes_of(Range positions) const;
};

/// The runs that overlap `positions`.
std::span<const OddRun> runs_in(std::span<const OddRun> odd, Range positions);

/// Packs `bases`, which start a byte at `position`, and appends their odd runs to `odd`.
std::string pack_bases(std::string_view bases, std::uint64_t position, std::vector<OddRun>& odd);

}  // namespace ncdseq::database
