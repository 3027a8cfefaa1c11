#pragma once

// Sums over references, kept in integers so that the order of their terms cannot matter.

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "ncdseq/support/bytes.hpp"

namespace ncdseq::neighbours {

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
/// carries into another. Only the three heaviest are kept: which they are does not depend on the order of the terms
/// either.
class WeightSum {
 public:
  void add(double x) {
    const std::int64_t steps = std::llrint(x * kStepsPerBit);
    const std::int64_t exponent = steps >> kStepBits;
    add_to_bin(exponent >> kBinShift, kMantissas[steps & (kStepsPerBit - 1)] >> (exponent & (kBinBits - 1)));
  }
  void merge(const WeightSum& other) {
    if (empty()) return void(*this = other);
    for (int i = 0; i < kBins && !other.empty(); ++i) add_to_bin(other.first_bin_ + i, other.sums_[i]);
  }

  [[nodiscard]] bool empty() const { return first_bin_ == kNoBin; }
  /// The lower, the heavier. The least among some sums is a scale at which their values can be compared.
  [[nodiscard]] std::int64_t scale() const { return first_bin_; }
  [[nodiscard]] double value_at(std::int64_t scale) const {
    constexpr std::int64_t kBinsInDouble = 60;
    if (first_bin_ - scale > kBinsInDouble) return 0;
    const auto factor = std::bit_cast<double>((1023 - kBinBits * (first_bin_ - scale)) << 52);
    return (static_cast<double>(sums_[0]) + static_cast<double>(sums_[1]) * 0x1p-16 +
            static_cast<double>(sums_[2]) * 0x1p-32) *
           factor;
  }

 private:
  static constexpr int kStepBits = 8;
  static constexpr int kStepsPerBit = 1 << kStepBits;
  static constexpr int kBinShift = 4;
  static constexpr int kBinBits = 1 << kBinShift;
  static constexpr int kBins = 3;
  static constexpr std::int64_t kNoBin = INT64_MAX / 2;
  /// 2^(31 - step / kStepsPerBit), to 16 bits, so that a bin's shifts lose nothing.
  static const std::array<std::uint32_t, kStepsPerBit> kMantissas;

  void add_to_bin(std::int64_t bin, std::uint64_t amount) {
    if (bin < first_bin_) {
      const std::int64_t shift = first_bin_ - bin;
      sums_ = {0, shift == 1 ? sums_[0] : 0, shift <= 2 ? sums_[2 - shift] : 0};
      first_bin_ = bin;
    }
    if (bin - first_bin_ < kBins) sums_[bin - first_bin_] += amount;
  }

  std::int64_t first_bin_ = kNoBin;
  std::array<std::uint64_t, kBins> sums_{};
};

/// A cell's sums for each view and owner, at `[view * owners + owner]`. Either kind may be left out.
struct CellSums {
  std::vector<Mean> means;
  std::vector<WeightSum> weights;
  NCDSEQ_FIELDS(means, weights)
};

}  // namespace ncdseq::neighbours
