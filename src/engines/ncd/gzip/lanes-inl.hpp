// One value for each of the pairs that are scored at once. There are as many pairs as a vector has bytes, so wider
// values take two or four vectors, the row's parts. Values change width by splitting into even and odd elements, which
// takes only shifts and masks on every instruction set.

#if defined(NCDSEQ_GZIP_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_LANES_INL
#undef NCDSEQ_GZIP_LANES_INL
#else
#define NCDSEQ_GZIP_LANES_INL
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vec = hn::Vec<Tag<T>>;
template <class T>
using Mask = hn::Mask<Tag<T>>;
using Bytes = Vec<std::uint8_t>;
using Shorts = Vec<std::int16_t>;

inline constexpr std::size_t kLanes = hn::MaxLanes(Tag<std::uint8_t>());

/// Bit i stands for lane i.
using LaneSet = std::uint64_t;

constexpr bool contains(LaneSet lanes, std::size_t lane) { return (lanes >> lane & 1) != 0; }

/// Of at least one.
constexpr LaneSet first_lanes(std::size_t count) { return ~LaneSet{0} >> (64 - count); }

template <class Visit>
HWY_INLINE void for_each_lane(LaneSet lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

/// The lane at a place in a vector of bytes.
constexpr std::size_t lane_of_byte(std::size_t slot) { return slot % 2 * (kLanes / 2) + slot / 2; }

template <class T>
HWY_INLINE Vec<T> all(int value) {
  return hn::Set(Tag<T>(), static_cast<T>(value));
}
HWY_INLINE Bytes bytes(int value) { return all<std::uint8_t>(value); }
HWY_INLINE Shorts shorts(int value) { return all<std::int16_t>(value); }

template <class T, class V>
HWY_INLINE Vec<T> as(V vector) {
  return hn::BitCast(Tag<T>(), vector);
}

template <class V>
HWY_INLINE bool any_nonzero(V vector) {
  const hn::DFromV<V> tag;
  return !hn::AllTrue(tag, vector == hn::Zero(tag));
}

/// Adds one where the mask is set, in one instruction whether masks are vectors or have registers of their own.
template <class T>
HWY_INLINE Vec<T> count_where(Mask<T> mask, Vec<T> count) {
  if constexpr (sizeof(mask) < sizeof(count)) {
    return hn::IfThenElse(mask, count + all<T>(1), count);
  } else {
    return count - hn::VecFromMask(Tag<T>(), mask);
  }
}

/// Shifts zeros in, whatever the sign.
template <int kBits, class V>
HWY_INLINE V shift_down(V vector) {
  using T = hn::TFromV<V>;
  return as<T>(hn::ShiftRight<kBits>(as<hwy::MakeUnsigned<T>>(vector)));
}

/// Sixteen bytes to look up by indices under 16.
struct NibbleTable {
  alignas(16) std::uint8_t entries[16];

  HWY_INLINE Bytes operator[](Bytes index) const {
    return hn::TableLookupBytes(hn::LoadDup128(Tag<std::uint8_t>(), entries), index);
  }
};

template <class T>
struct alignas(kLanes) Row {
  static constexpr std::size_t kParts = sizeof(T);
  static constexpr std::size_t kPartLanes = kLanes / kParts;

  /// In the order of the lanes only for 16-bit values.
  T values[kLanes];

  [[nodiscard]] HWY_INLINE Vec<T> load(std::size_t part = 0) const {
    return hn::Load(Tag<T>(), values + part * kPartLanes);
  }
  HWY_INLINE void store(Vec<T> vector, std::size_t part = 0) {
    hn::Store(vector, Tag<T>(), values + part * kPartLanes);
  }
  HWY_INLINE void add(Vec<T> vector, std::size_t part = 0) { store(load(part) + vector, part); }
  HWY_INLINE void fill(int value) {
    for (std::size_t part = 0; part < kParts; ++part) store(all<T>(value), part);
  }

  HWY_INLINE T& operator[](std::size_t lane) {
    constexpr std::size_t kHalf = kLanes / 2;
    if constexpr (kParts == 1) return values[lane % kHalf * 2 + lane / kHalf];
    if constexpr (kParts == 2) return values[lane];
    return values[(lane & kHalf) + lane % 2 * kPartLanes + lane % kHalf / 2];
  }

  /// By a lane's place in a vector of bytes.
  HWY_INLINE T& in_slot(std::size_t slot) { return kParts == 1 ? values[slot] : (*this)[lane_of_byte(slot)]; }

  /// Half of the row as 16-bit values: of 32-bit values, the low bits.
  [[nodiscard]] HWY_INLINE Shorts low_shorts(std::size_t half) const {
    if constexpr (kParts == 2) {
      return load(half);
    } else {
      return hn::OddEven(as<std::int16_t>(hn::ShiftLeft<16>(load(2 * half + 1))), as<std::int16_t>(load(2 * half)));
    }
  }
  [[nodiscard]] HWY_INLINE Shorts high_shorts(std::size_t half) const {
    return hn::OddEven(as<std::int16_t>(load(2 * half + 1)), as<std::int16_t>(shift_down<16>(load(2 * half))));
  }
  HWY_INLINE void store_halves(Shorts high, Shorts low, std::size_t half) {
    store(as<T>(hn::OddEven(as<std::int16_t>(hn::ShiftLeft<16>(as<T>(high))), low)), 2 * half);
    store(as<T>(hn::OddEven(high, as<std::int16_t>(shift_down<16>(as<T>(low))))), 2 * half + 1);
  }
};

using ByteRow = Row<std::uint8_t>;
using ShortRow = Row<std::int16_t>;

/// The low bytes of a row's two halves.
HWY_INLINE Bytes to_bytes(Shorts first, Shorts second) {
  return as<std::uint8_t>(hn::OrAnd(hn::ShiftLeft<8>(second), first, shorts(0xFF)));
}

HWY_INLINE Shorts half_of(Bytes row, std::size_t half) {
  return half == 0 ? as<std::int16_t>(row) & shorts(0xFF) : shift_down<8>(as<std::int16_t>(row));
}

/// Half of a row of 16-bit values, from rows of their high and low bytes.
HWY_INLINE Shorts joined_half(Bytes high, Bytes low, std::size_t half) {
  return as<std::int16_t>(half == 0 ? hn::OddEven(as<std::uint8_t>(hn::ShiftLeft<8>(as<std::int16_t>(high))), low)
                                    : hn::OddEven(high, as<std::uint8_t>(shift_down<8>(as<std::int16_t>(low)))));
}

/// A part of a row of 16-bit values, as if the row held values of type T.
template <class T>
HWY_INLINE Vec<T> load_as(const ShortRow& row, std::size_t part) {
  if constexpr (sizeof(T) == 2) {
    return as<T>(row.load(part));
  } else {
    const auto pairs = as<T>(row.load(part / 2));
    return part % 2 == 0 ? pairs & all<T>(0xFFFF) : shift_down<16>(pairs);
  }
}

template <class D>
HWY_INLINE std::uint64_t bits_of(D tag, hn::Mask<D> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

/// The lanes in which a row's two halves exceed a limit.
HWY_INLINE LaneSet lanes_over(Shorts first, Shorts second, int limit) {
  const Tag<std::int16_t> tag;
  return bits_of(tag, first > shorts(limit)) | bits_of(tag, second > shorts(limit)) << ShortRow::kPartLanes;
}
HWY_INLINE LaneSet lanes_over(const ShortRow& row, int limit) { return lanes_over(row.load(0), row.load(1), limit); }
HWY_INLINE LaneSet nonzero_lanes(Bytes row) { return lanes_over(half_of(row, 0), half_of(row, 1), 0); }

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
