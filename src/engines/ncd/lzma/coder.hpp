#pragma once

// Codes symbols, and quotes the prices that the parser chooses by. liblzma works out the prices of lengths and gaps
// only now and then, and the stale ones decide its choices, so they are renewed here at the same moments.

#include <array>

#include "engines/ncd/lzma/model.hpp"

namespace ncdseq::engines::lzma {

class Coder {
 public:
  using KindPrices = std::array<std::uint16_t, kKinds>;
  using LengthPrices = std::array<std::uint16_t, kNiceMatch + 1>;

  Coder() {
    for (unsigned phase = 0; phase < kPhases; ++phase) {
      for (const bool is_recent : {false, true}) price_lengths(is_recent, phase);
    }
    price_gaps();
    price_far_gaps();
  }

  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] std::uint32_t bytes() const { return sink_.bytes(); }

  void code(Symbol symbol, const std::uint8_t* text, unsigned position) {
    const unsigned phase = position % kPhases;
    model_.spell_kind(sink_, symbol.kind, history_.state(), phase);
    if (position == 0) {
      model_.spell_literal(sink_, 0, text[0], false, 0);
    } else if (symbol.kind == kLiteral) {
      const std::uint8_t expected = text[position - history_.gap(0) - 1];
      model_.spell_literal(sink_, text[position - 1], text[position], !history_.ends_in_literal(), expected);
    } else if (symbol.kind != kOneByte) {
      const bool is_recent = symbol.kind != kMatch;
      if (--lengths_[is_recent ? 1 : 0][phase].uses_left == 0) price_lengths(is_recent, phase);
      model_.spell_length(sink_, is_recent, symbol.length, phase);
      if (!is_recent) code_gap(symbol);
    }
    history_ = history_.after(symbol.kind, symbol.gap);
  }

  /// Comes between coding symbols and asking for prices.
  void renew_prices() {
    if (gaps_coded_ >= Model::kFarGap) price_gaps();
    if (far_gaps_coded_ >= kLowGaps) price_far_gaps();
    priced_kinds_ = 0;
    literals_ = {};
  }

  const KindPrices& kind_prices(unsigned state, unsigned position) {
    const unsigned row = state * kPhases + position % kPhases;
    if ((priced_kinds_ >> row & 1) == 0) [[unlikely]] {
      priced_kinds_ |= std::uint64_t{1} << row;
      for (unsigned kind = 0; kind < kKinds; ++kind) {
        kinds_[row][kind] = price([&](auto& sink) { model_.spell_kind(sink, kind, state, position % kPhases); });
      }
    }
    return kinds_[row];
  }

  /// DNA has few letters, so a small cache holds all of their prices.
  unsigned literal_price(const std::uint8_t* byte, bool follows_copy, unsigned expected) {
    const unsigned context = follows_copy ? 0x100 | expected : 0;
    const std::uint32_t key = (byte[-1] >> 5 | 8U) << 17 | context << 8 | *byte;
    PricedLiteral& entry = literals_[context % 8 * 8 + *byte % 8];
    if (entry.key != key) [[unlikely]] {
      entry = {key, price([&](auto& sink) { model_.spell_literal(sink, byte[-1], *byte, follows_copy, expected); })};
    }
    return entry.price;
  }

  [[nodiscard]] const LengthPrices& length_prices(bool is_recent, unsigned position) const {
    return lengths_[is_recent ? 1 : 0][position % kPhases].prices;
  }

  [[nodiscard]] unsigned gap_price(unsigned gap, unsigned length) const {
    const unsigned rest = gap < Model::kFarGap ? gap : Model::kFarGap + gap % kLowGaps;
    return slots_[Model::gap_slot(gap)][Model::length_class(length)] + rests_of_gaps_[rest];
  }

 private:
  static constexpr unsigned kLowGaps = 1U << Model::kLowGapBits;
  static constexpr unsigned kSlots = 32;  // Those of 16-bit gaps.

  static unsigned price(auto spell) {
    PriceSink sink;
    spell(sink);
    return sink.price();
  }

  void code_gap(Symbol match) {
    model_.spell_slot(sink_, Model::length_class(match.length), Model::gap_slot(match.gap));
    model_.spell_rest_of_gap(sink_, match.gap);
    ++gaps_coded_;
    far_gaps_coded_ += match.gap >= Model::kFarGap ? 1 : 0;
  }

  void price_lengths(bool is_recent, unsigned phase) {
    auto& [prices, uses_left] = lengths_[is_recent ? 1 : 0][phase];
    for (unsigned length = kMinMatch; length <= kNiceMatch; ++length) {
      prices[length] = price([&](auto& sink) { model_.spell_length(sink, is_recent, length, phase); });
    }
    uses_left = kNiceMatch + 1 - kMinMatch;
  }

  void price_gaps() {
    for (unsigned slot = 0; slot < kSlots; ++slot) {
      for (unsigned length_class = 0; length_class < Model::kLengthClasses; ++length_class) {
        slots_[slot][length_class] = price([&](auto& sink) { model_.spell_slot(sink, length_class, slot); });
      }
    }
    price_rests_of_gaps(0, Model::kFarGap);
    gaps_coded_ = 0;
  }

  void price_far_gaps() {
    price_rests_of_gaps(Model::kFarGap, Model::kFarGap + kLowGaps);
    far_gaps_coded_ = 0;
  }

  void price_rests_of_gaps(unsigned first, unsigned end) {
    for (unsigned gap = first; gap < end; ++gap) {
      rests_of_gaps_[gap] = price([&](auto& sink) { model_.spell_rest_of_gap(sink, gap); });
    }
  }

  struct PricedLengths {
    LengthPrices prices;
    unsigned uses_left;
  };
  struct PricedLiteral {
    std::uint32_t key;
    unsigned price;
  };

  Model model_;
  CodeSink sink_;
  History history_;
  PricedLengths lengths_[2][kPhases]{};
  std::uint16_t slots_[kSlots][Model::kLengthClasses]{};
  std::uint16_t rests_of_gaps_[Model::kFarGap + kLowGaps]{};
  unsigned gaps_coded_ = 0;
  unsigned far_gaps_coded_ = 0;
  KindPrices kinds_[History::kStates * kPhases]{};
  std::uint64_t priced_kinds_ = 0;
  std::array<PricedLiteral, 64> literals_{};
};

}  // namespace ncdseq::engines::lzma
