// An unsigned number in each lane, in one vector of bytes or two of shorts. Reads need only bytes, which halves the
// work. Either way a comparison gives one mask of bytes, so the code around it is the same.

#if defined(NCDSEQ_GZIP_NUMBERS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_NUMBERS_INL
#undef NCDSEQ_GZIP_NUMBERS_INL
#else
#define NCDSEQ_GZIP_NUMBERS_INL
#endif

#include <limits>

#include "engines/ncd/gzip/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

using Flags = Mask<std::uint8_t>;

template <class T>
struct Numbers {
  static constexpr std::size_t kParts = sizeof(T);
  static constexpr int kMost = std::numeric_limits<T>::max();

  Vec<T> parts[kParts];

  static HWY_INLINE Numbers each(int value) {
    Numbers numbers;
    for (auto& part : numbers.parts) part = all<T>(value);
    return numbers;
  }
  static HWY_INLINE Numbers of(Bytes row) {
    if constexpr (kParts == 1) {
      return {row};
    } else {
      return of(half_of(row, 0), half_of(row, 1));
    }
  }
  /// The values must fit.
  static HWY_INLINE Numbers of(Shorts first, Shorts second) {
    if constexpr (kParts == 1) {
      return {as<T>(first | hn::ShiftLeft<8>(second))};
    } else {
      return {as<T>(first), as<T>(second)};
    }
  }
  static HWY_INLINE Numbers of(const Row<T>& row) {
    Numbers numbers;
    for (std::size_t i = 0; i < kParts; ++i) numbers.parts[i] = row.load(i);
    return numbers;
  }

  HWY_INLINE void store(Row<T>& row) const {
    for (std::size_t i = 0; i < kParts; ++i) row.store(parts[i], i);
  }
  /// At most 255.
  [[nodiscard]] HWY_INLINE Bytes in_bytes() const {
    if constexpr (kParts == 1) {
      return parts[0];
    } else {
      const Numbers clipped = min(each(0xFF));
      return Numbers<std::uint8_t>::of(as<std::int16_t>(clipped.parts[0]), as<std::int16_t>(clipped.parts[1])).parts[0];
    }
  }
  [[nodiscard]] HWY_INLINE Vec<std::uint16_t> half(std::size_t which) const {
    if constexpr (kParts == 1) {
      return as<std::uint16_t>(half_of(parts[0], which));
    } else {
      return parts[which];
    }
  }

  [[nodiscard]] HWY_INLINE Numbers min(Numbers other) const {
    for (std::size_t i = 0; i < kParts; ++i) other.parts[i] = hn::Min(parts[i], other.parts[i]);
    return other;
  }
  [[nodiscard]] HWY_INLINE Numbers max(Numbers other) const {
    for (std::size_t i = 0; i < kParts; ++i) other.parts[i] = hn::Max(parts[i], other.parts[i]);
    return other;
  }
  /// Sums and differences stop at the limits.
  HWY_INLINE Numbers operator+(Numbers other) const {
    for (std::size_t i = 0; i < kParts; ++i) other.parts[i] = hn::SaturatedAdd(parts[i], other.parts[i]);
    return other;
  }
  HWY_INLINE Numbers operator-(Numbers other) const {
    for (std::size_t i = 0; i < kParts; ++i) other.parts[i] = hn::SaturatedSub(parts[i], other.parts[i]);
    return other;
  }
  HWY_INLINE Numbers operator&(Numbers other) const {
    for (std::size_t i = 0; i < kParts; ++i) other.parts[i] &= parts[i];
    return other;
  }
  HWY_INLINE Numbers operator|(Numbers other) const {
    for (std::size_t i = 0; i < kParts; ++i) other.parts[i] |= parts[i];
    return other;
  }

  [[nodiscard]] HWY_INLINE Flags equals(Numbers other) const {
    if constexpr (kParts == 1) {
      return parts[0] == other.parts[0];
    } else {
      const auto equal = [&](std::size_t i) HWY_ATTR {
        return as<std::uint8_t>(hn::VecFromMask(Tag<T>(), parts[i] == other.parts[i]));
      };
      return hn::MaskFromVec(hn::OddEven(equal(1), equal(0)));
    }
  }
  [[nodiscard]] HWY_INLINE Flags is_zero() const { return equals(each(0)); }

  /// Every bit set in the flagged lanes, and none in the others.
  static HWY_INLINE Numbers ones_where(Flags flags) {
    const Bytes ones = hn::VecFromMask(Tag<std::uint8_t>(), flags);
    if constexpr (kParts == 1) {
      return {ones};
    } else {
      const Shorts both = as<std::int16_t>(ones);
      return of(hn::ShiftRight<8>(hn::ShiftLeft<8>(both)), hn::ShiftRight<8>(both));
    }
  }
  /// The other's numbers in the flagged lanes.
  [[nodiscard]] HWY_INLINE Numbers unless(Flags flags, Numbers other) const {
    if constexpr (kParts == 1) {
      return {hn::IfThenElse(flags, other.parts[0], parts[0])};
    } else {
      const Numbers ones = ones_where(flags);
      for (std::size_t i = 0; i < kParts; ++i)
        other.parts[i] = hn::IfVecThenElse(ones.parts[i], other.parts[i], parts[i]);
      return other;
    }
  }
  /// Zero in the other lanes.
  [[nodiscard]] HWY_INLINE Numbers where(Flags flags) const {
    if constexpr (kParts == 1) {
      return {hn::IfThenElseZero(flags, parts[0])};
    } else {
      return *this & ones_where(flags);
    }
  }
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
