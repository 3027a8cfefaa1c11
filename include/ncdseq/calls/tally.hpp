#pragma once

// What is kept of a group of references, in integers so that their order cannot matter.

#include <algorithm>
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

/// How a query resembles a reference that it copies from.
struct Likeness {
  float copied = 0;   ///< The share of its bits that copies save.
  float aligned = 0;  ///< The share of its bases in copies of bases. The rest are for each such base.
  float substitutions = 0;
  float gaps = 0;
  float phased = 0;  ///< The substitutions that keep to one place in the codon, as evolution's do and errors do not.
};

/// The nearest of some references. Its distance stands above its likeness in one number, so the least is taken.
class Nearest {
 public:
  void offer(double distance) { key_ = std::min(key_, key_of(distance) | kNoLikeness); }
  void offer(double distance, const Likeness& likeness);
  void merge(const Nearest& other) { key_ = std::min(key_, other.key_); }
  void move_away(double by) {
    if (found()) key_ = key_of(std::min(distance() + by, kFarthest)) | (key_ & kNoLikeness);
  }

  [[nodiscard]] bool found() const { return key_ != UINT64_MAX; }
  [[nodiscard]] double distance() const { return static_cast<std::int32_t>(key_ >> kLikenessBits) / kStepsPerUnit; }
  [[nodiscard]] Likeness likeness() const;
  bool operator<(const Nearest& other) const { return key_ < other.key_; }

 private:
  static constexpr int kLikenessBits = 40;
  static constexpr std::uint64_t kNoLikeness = (std::uint64_t{1} << kLikenessBits) - 1;
  static constexpr double kStepsPerUnit = 1 << 23;
  static constexpr double kFarthest = 1.99;  ///< No query costs more.

  static std::uint64_t key_of(double distance) {
    return static_cast<std::uint64_t>(static_cast<std::int32_t>(distance * kStepsPerUnit)) << kLikenessBits;
  }

  std::uint64_t key_ = UINT64_MAX;
};

/// A cell's sums for each view and owner, at `[view * owners + owner]`. Either kind may be left out.
struct CellSums {
  std::vector<Mean> means;
  std::vector<Nearest> nearest;
  NCDSEQ_FIELDS(means, nearest)

  [[nodiscard]] bool empty() const { return means.empty() && nearest.empty(); }
};

}  // namespace ncdseq::calls
