// Counts the length and distance symbols of rows of matches.
//
// Lanes cannot increment different counters, so every row is tested for every symbol. To make that cheap a
// table lookup tests for two symbols at once, counting each in half a byte. Matches of
// over ten bytes are few and have many symbols: they are counted one by one.

#if defined(NCDSEQ_GZIP_MATCH_COUNTER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_MATCH_COUNTER_INL
#undef NCDSEQ_GZIP_MATCH_COUNTER_INL
#else
#define NCDSEQ_GZIP_MATCH_COUNTER_INL
#endif

#include <algorithm>

#include "engines/ncd/gzip/numbers-inl.hpp"
#include "engines/ncd/gzip/set_bits-inl.hpp"
#include "engines/ncd/gzip/symbol_counts-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

/// The positions that go through the kernel's stages together, few enough for the first-level cache.
inline constexpr std::size_t kStretch = 135;
inline constexpr std::size_t kStretchGroups = kStretch / kMinMatch;

class MatchCounter {
 public:
  /// Where a lane has no match, its length is 0 and its distance code 255.
  template <class Length>
  HWY_NOINLINE void count(Row<Length>* lengths, const ByteRow* codes, std::size_t rows, std::size_t text_bytes,
                          SymbolCounts& counts) {
    std::size_t long_rows = 0;
#pragma GCC unroll 2
    for (std::size_t row = 0; row < rows; ++row) {
      const Bytes length = Numbers<Length>::of(lengths[row]).in_bytes();
      if constexpr (sizeof(Length) > 1) clipped_lengths_[row].store(length);
      const Flags is_long = hn::Max(length, bytes(kMinMatch + kWindow)) == length;
      long_rows = long_matches_.add(long_rows, bits_of(Tag<std::uint8_t>(), is_long), row);
    }
    if constexpr (sizeof(Length) > 1) {
      count_window(clipped_lengths_, rows, kMinMatch, kFirstLengthSymbol, counts);
    } else {
      count_window(lengths, rows, kMinMatch, kFirstLengthSymbol, counts);
    }
    const unsigned last_code = distance_code(std::min(text_bytes, kWindowBytes));
    unsigned code = 0;
    for (; code + 2 <= last_code; code += kWindow) count_window(codes, rows, code, kFirstDistanceSymbol + code, counts);
    // Reads often reach just two codes further.
    if (code <= last_code) count_window<2>(codes, rows, code, kFirstDistanceSymbol + code, counts);
    SymbolCounts::SymbolSet symbols = 0;
    long_matches_.for_each(long_rows, [&](std::size_t row, unsigned slot) {
      const unsigned symbol = kLengthSymbols[lengths[row].in_slot(slot)];
      symbols |= SymbolCounts::SymbolSet{1} << symbol;
      ++counts.untracked(symbol).in_slot(slot);
    });
    counts.track(0, symbols);
  }

 private:
  static constexpr unsigned kWindow = 8;

  // Counts the values from `first_value` as the symbols from `first_symbol`.
  template <unsigned kValues = kWindow>
  HWY_NOINLINE static void count_window(const ByteRow* values, std::size_t rows, unsigned first_value,
                                        unsigned first_symbol, SymbolCounts& counts) {
    static constexpr NibbleTable kPairs[kWindow / 2] = {
        {{1, 16}}, {{0, 0, 1, 16}}, {{0, 0, 0, 0, 1, 16}}, {{0, 0, 0, 0, 0, 0, 1, 16}}};
    constexpr std::size_t kNibbleRows = 15;
    Bytes totals[kValues];
#pragma GCC unroll 8
    for (Bytes& total : totals) total = bytes(0);
    for (std::size_t start = 0; start < rows; start += kNibbleRows) {
      Bytes nibbles[kValues / 2];
      for (Bytes& pair : nibbles) pair = bytes(0);
      const auto add = [&](const ByteRow& row) HWY_ATTR {
        const Bytes index = hn::Min(row.load() - bytes(first_value), bytes(15));
        for (unsigned pair = 0; pair < kValues / 2; ++pair) nibbles[pair] += kPairs[pair][index];
      };
      const ByteRow* next = values + start;
      const ByteRow* const end = values + std::min(rows, start + kNibbleRows);
      for (; next + 3 <= end; next += 3) {
        for (std::size_t i = 0; i < 3; ++i) add(next[i]);
      }
      for (; next != end; ++next) add(*next);
      for (unsigned pair = 0; pair < kValues / 2; ++pair) {
        totals[2 * pair] += nibbles[pair] & bytes(15);
        totals[2 * pair + 1] += hn::ShiftRight<4>(nibbles[pair]);
      }
    }
#pragma GCC unroll 8
    for (unsigned i = 0; i < kValues; ++i) {
      for (std::size_t half = 0; half < 2; ++half)
        counts.untracked(first_symbol + i).add(half_of(totals[i], half), half);
    }
    counts.track(first_symbol / kFirstDistanceSymbol,
                 SymbolCounts::SymbolSet{(1U << kValues) - 1} << first_symbol % kFirstDistanceSymbol);
  }

  ByteRow clipped_lengths_[kStretchGroups];
  SetBits<std::uint8_t, kStretchGroups> long_matches_;
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
