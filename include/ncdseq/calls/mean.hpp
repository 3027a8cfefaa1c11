#pragma once

#include <cmath>
#include <cstdint>

namespace ncdseq::calls {

/// A mean of distances, each taken as round(distance * 2^32), so that their order cannot matter.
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

}  // namespace ncdseq::calls
