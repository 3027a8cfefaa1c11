#pragma once

// How LZMA spells a symbol in bits, each with a chance that adapts. A spelling is written once and fed to a sink, which
// either prices its bits or codes them.

#include <array>

#include "engines/ncd/lzma/lzma_format.hpp"

namespace ncdseq::engines::lzma {

/// That a bit is 0, in 2,048ths.
struct Chance {
  static constexpr unsigned kBits = 11;
  static constexpr unsigned kCertain = 1U << kBits;

  std::uint16_t of_zero = kCertain / 2;
};

/// Sums what bits would cost, in sixteenths of a bit, by liblzma's rough logarithm.
class PriceSink {
 public:
  void bit(Chance chance, unsigned value) { price_ += kPrices[(chance.of_zero ^ value * (Chance::kCertain - 1)) / 16]; }
  void raw_bits(unsigned count) { price_ += 16 * count; }
  [[nodiscard]] unsigned price() const { return price_; }

 private:
  static constexpr auto kPrices = [] {
    std::array<std::uint8_t, Chance::kCertain / 16> prices{};
    for (unsigned i = 0; i < prices.size(); ++i) {
      unsigned power = 16 * i + 8;
      unsigned shifted = 0;
      for (int squarings = 0; squarings < 4; ++squarings) {
        shifted *= 2;
        for (power *= power; power >= 1U << 16; power /= 2) ++shifted;
      }
      prices[i] = 16 * Chance::kBits - 15 - shifted;
    }
    return prices;
  }();

  unsigned price_ = 0;
};

/// The range coder. How many bytes it writes depends on the range's width alone.
class CodeSink {
 public:
  void bit(Chance& chance, unsigned value) {
    constexpr unsigned kInertia = 32;
    const unsigned of_zero = chance.of_zero;
    const std::uint32_t bound = (range_ >> Chance::kBits) * of_zero;
    chance.of_zero = value == 0 ? of_zero + (Chance::kCertain - of_zero) / kInertia : of_zero - of_zero / kInertia;
    narrow_to(value == 0 ? bound : range_ - bound);
  }
  void raw_bits(unsigned count) {
    for (; count > 0; --count) narrow_to(range_ / 2);
  }
  [[nodiscard]] std::uint32_t bytes() const { return bytes_; }

 private:
  void narrow_to(std::uint32_t range) {
    const unsigned written = range < 1U << 24 ? 1 : 0;
    range_ = range << 8 * written;
    bytes_ += written;
  }

  std::uint32_t range_ = UINT32_MAX;
  std::uint32_t bytes_ = 5;  // Those of the final flush.
};

class Model {
 public:
  /// Gaps are coded apart for the lengths 2, 3, 4 and more.
  static constexpr unsigned kLengthClasses = 4;
  static constexpr unsigned kLowGapBits = 4;
  /// From this gap on, the middle bits are raw and the low bits have chances of their own.
  static constexpr unsigned kFarGap = 128;

  static unsigned length_class(unsigned length) { return std::min(length - kMinMatch, kLengthClasses - 1); }
  static unsigned gap_slot(unsigned gap) {
    const unsigned extra_bits = std::bit_width(gap | 3U) - 2;
    return 2 * extra_bits + (gap >> extra_bits);
  }

  void spell_kind(auto& sink, unsigned kind, unsigned state, unsigned phase) {
    KindChances& chances = kinds_[state];
    sink.bit(chances.is_copy[phase], kind != kLiteral);
    if (kind == kLiteral) return;
    sink.bit(chances.is_recent, kind != kMatch);
    if (kind == kMatch) return;
    for (unsigned place = 0; place + 1 < kRecentGaps; ++place) {
      sink.bit(chances.is_older[place], kind > kRecent + place);
      if (kind <= kRecent + place) break;
    }
    if (kind <= kRecent) sink.bit(chances.is_long[phase], kind == kRecent);
  }

  /// After a copy, the byte that would have continued it is context for as long as their bits agree.
  void spell_literal(auto& sink, unsigned previous, unsigned byte, bool follows_copy, unsigned expected) {
    auto& chances = literals_[previous >> 5];
    unsigned node = 1;
    for (unsigned place = 8; place-- > 0;) {
      const unsigned value = byte >> place & 1;
      const unsigned expected_value = expected >> place & 1;
      sink.bit(chances[follows_copy ? 1 + expected_value : 0][node], value);
      follows_copy &= value == expected_value;
      node = 2 * node + value;
    }
  }

  void spell_length(auto& sink, bool is_recent, unsigned length, unsigned phase) {
    LengthChances& chances = lengths_[is_recent ? 1 : 0];
    unsigned rest = length - kMinMatch;
    for (unsigned tier = 0; tier < 2; ++tier, rest -= 8) {
      sink.bit(chances.is_longer[tier], rest >= 8);
      if (rest < 8) return high_bits_first(sink, chances.short_ones[tier][phase], 3, rest);
    }
    high_bits_first(sink, chances.long_ones, 8, rest);
  }

  /// A gap's two leading bits, and those of a far gap that are raw.
  void spell_slot(auto& sink, unsigned length_class, unsigned slot) {
    high_bits_first(sink, slots_[length_class], 6, slot);
    if (slot >= gap_slot(kFarGap)) sink.raw_bits(slot / 2 - 1 - kLowGapBits);
  }

  void spell_rest_of_gap(auto& sink, unsigned gap) {
    const unsigned slot = gap_slot(gap);
    if (gap >= kFarGap) return low_bits_first(sink, far_gaps_, kLowGapBits, gap);
    if (slot >= 4) low_bits_first(sink, near_gaps_[slot], slot / 2 - 1, gap);
  }

 private:
  static void high_bits_first(auto& sink, Chance* tree, unsigned bits, unsigned value) {
    for (value |= 1U << bits; bits > 0; --bits) sink.bit(tree[value >> bits], value >> (bits - 1) & 1);
  }
  static void low_bits_first(auto& sink, Chance* tree, unsigned bits, unsigned value) {
    for (unsigned node = 1; bits > 0; --bits, node = 2 * node + value % 2, value /= 2) sink.bit(tree[node], value % 2);
  }

  struct KindChances {
    Chance is_copy[kPhases];
    Chance is_recent;
    Chance is_older[kRecentGaps - 1];
    Chance is_long[kPhases];
  };
  struct LengthChances {
    Chance is_longer[2];
    Chance short_ones[2][kPhases][8];
    Chance long_ones[256];
  };

  KindChances kinds_[History::kStates];
  Chance literals_[8][3][256];
  LengthChances lengths_[2];
  Chance slots_[kLengthClasses][64];
  Chance near_gaps_[14][32];
  Chance far_gaps_[1 << kLowGapBits];
};

}  // namespace ncdseq::engines::lzma
