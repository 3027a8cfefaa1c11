// Counts the length and distance symbols of rows of matches.
//
// Lanes cannot increment different counters, so every row is tested for every symbol. To make that cheap the rows are
// first reduced to bytes, and a table lookup tests for two symbols at once, counting each in half a byte. Matches of
// over ten bytes are few and have many symbols: they are counted one by one.

#if defined(NCDSEQ_GZIP_MATCH_COUNTER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_MATCH_COUNTER_INL
#undef NCDSEQ_GZIP_MATCH_COUNTER_INL
#else
#define NCDSEQ_GZIP_MATCH_COUNTER_INL
#endif

#include <algorithm>
#include <bit>

#include "engines/ncd/gzip/match_key.hpp"
#include "engines/ncd/gzip/symbol_counts-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

/// The positions that go through the kernel's stages together, few enough for the first-level cache.
inline constexpr std::size_t kStretch = 135;

class MatchCounter {
 public:
  /// Each row holds, per lane, zero or the key of a match less one byte.
  template <class Key>
  void count(Row<Key>* matches, std::size_t rows, std::size_t text_bytes, SymbolCounts& counts) {
    std::size_t long_rows = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      const Shorts lengths[2] = {short_lengths(matches[row], 0), short_lengths(matches[row], 1)};
      const Bytes length = to_bytes(hn::Min(lengths[0], shorts(0xFF)), hn::Min(lengths[1], shorts(0xFF)));
      const Bytes code = distance_codes(gaps(matches[row], 0), gaps(matches[row], 1));
      lengths_[row].store(length);
      distances_[row].store(hn::IfThenElse(length == bytes(0), bytes(0xFF), code));

      const std::uint64_t slots = bits_of(Tag<std::uint8_t>(), hn::Min(length, bytes(kLastCommon)) != length);
      long_matches_[long_rows] = {row, slots};
      long_rows += slots != 0 ? 1 : 0;
    }
    count_window(lengths_, rows, kMinMatch - 1, kFirstLengthSymbol, counts);
    const unsigned last_code = distance_code(std::min(text_bytes, kWindowBytes));
    for (unsigned code = 0; code <= last_code; code += kWindow) {
      count_window(distances_, rows, code, kFirstDistanceSymbol + code, counts);
    }
    for (std::size_t i = 0; i < long_rows; ++i) {
      for (auto rest = long_matches_[i].slots; rest != 0; rest &= rest - 1) {
        const std::size_t lane = lane_of_byte(std::countr_zero(rest));
        ++counts.edit(length_symbol((matches[long_matches_[i].row][lane] >> kGapBits<Key>)+1))[lane];
      }
    }
  }

 private:
  static constexpr unsigned kWindow = 8;
  static constexpr unsigned kLastCommon = kMinMatch - 1 + kWindow - 1;
  static constexpr std::size_t kMaxRows = kStretch / kMinMatch;

  template <class Key>
  static HWY_INLINE Shorts short_lengths(const Row<Key>& matches, std::size_t half) {
    if constexpr (sizeof(Key) == 2) {
      return shift_down<kGapBits<Key>>(matches.load(half));
    } else {
      return matches.high_shorts(half);
    }
  }

  template <class Key>
  static HWY_INLINE Shorts gaps(const Row<Key>& matches, std::size_t half) {
    return hn::AndNot(matches.low_shorts(half), shorts(kGapMask<Key> & 0x7FFF));
  }

  static constexpr NibbleTable codes_at_multiples_of(unsigned step) {
    NibbleTable table{};
    for (unsigned i = 0; i < 16; ++i) table.entries[i] = distance_code(i * step);
    return table;
  }

  // A code depends on the gap's two leading bits. Each table gives a lower bound, and one of them sees both bits.
  static HWY_INLINE Bytes distance_codes(Shorts first, Shorts second) {
    static constexpr NibbleTable kOnes = codes_at_multiples_of(1);
    static constexpr NibbleTable kEights = codes_at_multiples_of(8);
    static constexpr NibbleTable kSixteens = codes_at_multiples_of(16);
    const Bytes high = to_bytes(shift_down<7>(first), shift_down<7>(second));
    const auto is_near = hn::Min(high, bytes(1)) == high;
    const Bytes gap = hn::IfThenElse(is_near, to_bytes(first, second), high);
    const Bytes code = hn::Max(hn::Max(kOnes[hn::Min(gap, bytes(15))], kSixteens[hn::ShiftRight<4>(gap)]),
                               kEights[hn::Min(hn::ShiftRight<3>(gap), bytes(15))]);
    return hn::IfThenElse(is_near, code, code + bytes(2 * 7));
  }

  // Counts the eight values from `first_value` as the eight symbols from `first_symbol`.
  static void count_window(const ByteRow* values, std::size_t rows, unsigned first_value, unsigned first_symbol,
                           SymbolCounts& counts) {
    static constexpr NibbleTable kPairs[kWindow / 2] = {
        {{1, 16}}, {{0, 0, 1, 16}}, {{0, 0, 0, 0, 1, 16}}, {{0, 0, 0, 0, 0, 0, 1, 16}}};
    constexpr std::size_t kNibbleRows = 15;
    Bytes totals[kWindow];
#pragma GCC unroll 8
    for (Bytes& total : totals) total = bytes(0);
    for (std::size_t start = 0; start < rows; start += kNibbleRows) {
      Bytes nibbles[kWindow / 2];
      for (Bytes& pair : nibbles) pair = bytes(0);
      for (std::size_t row = start; row < std::min(rows, start + kNibbleRows); ++row) {
        const Bytes index = hn::Min(values[row].load() - bytes(first_value), bytes(15));
        for (unsigned pair = 0; pair < kWindow / 2; ++pair) nibbles[pair] += kPairs[pair][index];
      }
      for (unsigned pair = 0; pair < kWindow / 2; ++pair) {
        totals[2 * pair] += nibbles[pair] & bytes(15);
        totals[2 * pair + 1] += hn::ShiftRight<4>(nibbles[pair]);
      }
    }
#pragma GCC unroll 8
    for (unsigned i = 0; i < kWindow; ++i) counts.add(first_symbol + i, totals[i]);
  }

  struct LongMatches {
    std::size_t row;
    std::uint64_t slots;
  };

  ByteRow lengths_[kMaxRows];
  ByteRow distances_[kMaxRows];
  LongMatches long_matches_[kMaxRows];
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
