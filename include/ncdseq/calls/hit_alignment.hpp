#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace ncdseq::calls {

/// Nanopore and PacBio reads have about so many false substitutions for each gap, where evolution leaves few gaps.
inline constexpr float kErrorsPerGap = 0.7;

/// The bases of a query that line up with a hit's. A hit by protein or composition alone has none.
struct HitAlignment {
  std::int64_t position = -1;  ///< Among the database's packed bases.
  std::uint32_t bases = 0;
  std::uint32_t substitutions = 0;
  std::uint32_t gaps = 0;

  /// A gap of any length is one difference. NaN without bases.
  [[nodiscard]] double identity() const {
    return bases == 0 ? NAN : 1 - static_cast<double>(substitutions + gaps) / bases;
  }
  /// The substitutions for each base that are the organism's, and not the sequencer's.
  [[nodiscard]] double divergence() const {
    return std::max(0.0, substitutions - double{kErrorsPerGap} * gaps) / bases;
  }
};

}  // namespace ncdseq::calls
