#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace ncdseq::engines::dna {

/// How a query's bases differ from those that they copy, and where those lie.
struct Differences {
  std::int64_t aligned = 0;
  std::int64_t substitutions = 0;
  std::int64_t gaps = 0;
  /// The square of the substitutions that keep to one place in the codon, less chance's, and of the bases they lie in.
  std::int64_t phase_power = 0;
  std::int64_t phase_scale = 0;
  std::int64_t source = 0;  ///< The first, among the packed bases.

  Differences& operator+=(const Differences& other) {
    return *this = {aligned + other.aligned,         substitutions + other.substitutions, gaps + other.gaps,
                    phase_power + other.phase_power, phase_scale + other.phase_scale,     source_with(other)};
  }
  /// Copies that lie together, as mates do, start where the first does. Of others the longer stands for both.
  [[nodiscard]] std::int64_t source_with(const Differences& other) const {
    constexpr std::int64_t kLongestInsert = 1000;
    const bool are_together = std::min(aligned, other.aligned) > 0 &&
                              std::abs(source - other.source) <= aligned + other.aligned + kLongestInsert;
    if (are_together) return std::min(source, other.source);
    return aligned >= other.aligned ? source : other.source;
  }
  [[nodiscard]] Differences share(std::int64_t part, std::int64_t whole) const {
    if (part == whole) return *this;
    const auto of = [&](std::int64_t count) { return (count * part + whole / 2) / whole; };
    return {of(aligned), of(substitutions), of(gaps), of(phase_power), of(phase_scale), source};
  }
  bool operator==(const Differences&) const = default;
};

}  // namespace ncdseq::engines::dna
