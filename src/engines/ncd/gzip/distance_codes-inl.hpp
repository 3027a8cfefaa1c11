// The distance codes of a row of gaps. A code depends on the gap's two leading bits. Each of three tables gives a lower
// bound from four bits of the gap, and one of them sees both.

#if defined(NCDSEQ_GZIP_DISTANCE_CODES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_DISTANCE_CODES_INL
#undef NCDSEQ_GZIP_DISTANCE_CODES_INL
#else
#define NCDSEQ_GZIP_DISTANCE_CODES_INL
#endif

#include "engines/ncd/gzip/deflate_format.hpp"
#include "engines/ncd/gzip/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

constexpr NibbleTable codes_at_multiples_of(unsigned step) {
  NibbleTable table{};
  for (unsigned i = 0; i < 16; ++i) table.entries[i] = distance_code(i * step);
  return table;
}

/// Of gaps under 512, from their halves and from themselves cut off at 255.
HWY_INLINE Bytes near_distance_codes(Bytes clipped, Bytes halved) {
  static constexpr NibbleTable kOnes = codes_at_multiples_of(1);
  static constexpr NibbleTable kEights = codes_at_multiples_of(8);
  static constexpr NibbleTable kThirtyTwos = codes_at_multiples_of(32);
  return hn::Max(hn::Max(kOnes[hn::Min(clipped, bytes(15))], kThirtyTwos[hn::ShiftRight<4>(halved)]),
                 kEights[hn::ShiftRight<2>(hn::Min(halved, bytes(63)))]);
}

/// Of the sums of two bytes, the first of which is not zero.
HWY_INLINE Bytes distance_codes_of_sums(Bytes first, Bytes second) {
  return near_distance_codes(hn::SaturatedAdd(first, second), hn::AverageRound(first - bytes(1), second));
}

/// Of a row's two halves. A gap that is 128 times another has a code that is 14 higher.
HWY_INLINE Bytes distance_codes(Shorts first, Shorts second) {
  const Bytes high = to_bytes(shift_down<7>(first), shift_down<7>(second));
  const auto is_near = hn::Min(high, bytes(1)) == high;
  const Bytes gap = hn::IfThenElse(is_near, to_bytes(first, second), high);
  return near_distance_codes(gap, hn::ShiftRight<1>(gap)) + hn::IfThenZeroElse(is_near, bytes(2 * 7));
}

/// Of sources that lie so many bytes before a query's end, from `position` plus `steps` in a reference.
HWY_INLINE Bytes distance_codes_in_query(Bytes high, Bytes low, std::size_t position, Bytes steps) {
  const auto gaps = [&](std::size_t half)
                        HWY_ATTR { return joined_half(high, low, half) + half_of(steps, half) + shorts(position); };
  return distance_codes(gaps(0), gaps(1));
}

/// The code of a nearness where the highest bit marks one, and `codes` elsewhere.
HWY_INLINE Bytes nearness_or(Bytes nearness, Bytes codes) {
  return hn::IfThenElse(hn::RebindMask(Tag<std::uint8_t>(), as<std::int8_t>(nearness) > all<std::int8_t>(-1)), codes,
                        hn::Not(nearness));
}

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
