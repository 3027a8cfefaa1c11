#pragma once

#include <cstdint>

namespace ncdseq::engines::dna {

/// How a query's bases differ from those that they copy.
struct Differences {
  std::int64_t aligned = 0;
  std::int64_t substitutions = 0;
  std::int64_t gaps = 0;
  /// The square of the substitutions that keep to one place in the codon, less chance's, and of the bases they lie in.
  std::int64_t phase_power = 0;
  std::int64_t phase_scale = 0;

  Differences& operator+=(const Differences& other) {
    return *this = {aligned + other.aligned, substitutions + other.substitutions, gaps + other.gaps,
                    phase_power + other.phase_power, phase_scale + other.phase_scale};
  }
  [[nodiscard]] Differences share(std::int64_t part, std::int64_t whole) const {
    if (part == whole) return *this;
    const auto of = [&](std::int64_t count) { return (count * part + whole / 2) / whole; };
    return {of(aligned), of(substitutions), of(gaps), of(phase_power), of(phase_scale)};
  }
  bool operator==(const Differences&) const = default;
};

}  // namespace ncdseq::engines::dna
