#pragma once

// Sums over references, kept in integers so that the order of their terms cannot matter.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "ncdseq/support/bytes.hpp"

namespace ncdseq::calls {

/// A mean of distances, each taken as round(distance * 2^32).
class Mean {
 public:
  void add(double distance) { packed_ += Wide{std::llrint(distance * kScale)} * kCountLimit + 1; }
  void merge(const Mean& other) { packed_ += other.packed_; }

  [[nodiscard]] std::int64_t count() const { return static_cast<std::int64_t>(packed_ & (kCountLimit - 1)); }
  [[nodiscard]] double value() const { return static_cast<double>(sum()) / static_cast<double>(count()) / kScale; }
  /// Exact, where `value` rounds.
  [[nodiscard]] bool below(const Mean& other) const { return sum() * other.count() < other.sum() * count(); }

 private:
  __extension__ using Wide = __int128;
  static constexpr double kScale = 0x1p32;
  static constexpr int kCountBits = 46;
  static constexpr Wide kCountLimit = Wide{1} << kCountBits;

  [[nodiscard]] Wide sum() const { return packed_ >> kCountBits; }

  Wide packed_ = 0;  // The sum above the count, so that one addition serves both.
};

/// A sum of weights 2^-x, where x spans thousands. Terms are summed in bins by their binary exponent, and no bin
/// carries into another. Only the two heaviest are kept: which they are does not depend on the order of the terms
/// either. A query has one for each set of labels, so it is small; it holds 16 million terms of the greatest weight.
class WeightSum {
 public:
  void add(double x) {
    const std::int64_t steps = std::llrint(x * kStepsPerBit);
    const std::int64_t exponent = steps >> kStepBits;
    add_bins(exponent >> kBinShift, kMantissas[steps & (kStepsPerBit - 1)] >> (exponent & (kBinBits - 1)), 0);
  }
  void merge(const WeightSum& other) {
    if (empty()) {
      *this = other;
    } else {
      add_bins(other.scale(), other.first_ >> kTagBits, other.second_ >> kTagBits);
    }
  }

  [[nodiscard]] bool empty() const { return first_ == 0; }
  /// The heaviest bin: the lower, the heavier. The least among some sums is a scale at which they can be compared.
  [[nodiscard]] std::int64_t scale() const {
    return kNoBin - static_cast<std::int64_t>((first_ & kTagMask) << kTagBits | (second_ & kTagMask));
  }
  /// The sum, times 2^(25 + 16 * scale).
  [[nodiscard]] double value_at(std::int64_t scale) const {
    constexpr std::int64_t kBinsInDouble = 60;
    const auto factor = std::bit_cast<double>((1023 - kBinBits * std::min(this->scale() - scale, kBinsInDouble)) << 52);
    return (static_cast<double>(first_ >> kTagBits) + static_cast<double>(second_ >> kTagBits) * 0x1p-16) * factor;
  }

 private:
  static constexpr int kStepBits = 8;
  static constexpr int kStepsPerBit = 1 << kStepBits;
  static constexpr int kBinShift = 4;
  static constexpr int kBinBits = 1 << kBinShift;
  static constexpr int kTagBits = 14;
  static constexpr std::uint64_t kTagMask = (1 << kTagBits) - 1;
  static constexpr std::int64_t kNoBin = 1 << (2 * kTagBits - 1);
  /// 2^(25 - step / kStepsPerBit), to 10 bits, so that a bin's shifts lose nothing.
  static const std::array<std::uint32_t, kStepsPerBit> kMantissas;

  void add_bins(std::int64_t bin, std::uint64_t first, std::uint64_t second) {
    const std::int64_t own = scale();
    if (own <= bin) {
      first_ += (bin == own ? first : 0) << kTagBits;
      second_ += (bin == own ? second : bin == own + 1 ? first : 0) << kTagBits;
      return;
    }
    const auto tag = static_cast<std::uint64_t>(kNoBin - bin);
    second_ = (second + (own == bin + 1 ? first_ >> kTagBits : 0)) << kTagBits | (tag & kTagMask);
    first_ = first << kTagBits | tag >> kTagBits;
  }

  // Each bin's sum, above half of the bits of kNoBin less the heaviest bin.
  std::uint64_t first_ = 0;
  std::uint64_t second_ = 0;
};

/// A cell's sums for each view and owner, at `[view * owners + owner]`. Either kind may be left out.
struct CellSums {
  std::vector<Mean> means;
  std::vector<WeightSum> weights;
  NCDSEQ_FIELDS(means, weights)

  [[nodiscard]] bool empty() const { return means.empty() && weights.empty(); }
};

}  // namespace ncdseq::calls
