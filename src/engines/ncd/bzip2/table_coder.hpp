#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>

#include "engines/ncd/bzip2/alphabet.hpp"

namespace ncdseq::engines::bzip2 {

using Counts = std::array<unsigned, kMaxSymbols>;
using Lengths = std::array<std::uint8_t, kMaxSymbols>;

/// libbz2's Huffman code. Its ties depend on the places in its heap, so this is a binary heap that moves alike.
inline Lengths code_lengths(Counts counts, std::size_t alphabet) {
  // A node is its weight, its height and its number, a byte for each of the last two.
  std::array<std::uint32_t, kMaxSymbols + 2> heap{};
  std::size_t size = 0;
  const auto is_lighter = [](std::uint32_t node, std::uint32_t other) { return (node | 0xFF) < (other & ~0xFFU); };
  const auto push = [&](std::uint32_t node) {
    std::size_t place = ++size;
    for (; is_lighter(node, heap[place / 2]); place /= 2) heap[place] = heap[place / 2];
    heap[place] = node;
  };
  const auto pop = [&] {
    const std::uint32_t lightest = heap[1];
    const std::uint32_t node = heap[size--];
    std::size_t place = 1;
    for (std::size_t child = 2; child <= size; place = child, child *= 2) {
      child += static_cast<int>(child < size) & static_cast<int>(is_lighter(heap[child + 1], heap[child]));
      if (is_lighter(node, heap[child])) break;
      heap[place] = heap[child];
    }
    heap[place] = node;
    return lightest;
  };

  constexpr unsigned kMaxCodeBits = 17;
  for (std::size_t symbol = 0; symbol < alphabet; ++symbol) counts[symbol] = std::max(counts[symbol], 1U);
  while (true) {
    for (std::size_t symbol = 0; symbol < alphabet; ++symbol) push(counts[symbol] << 16 | symbol);
    std::array<std::uint8_t, 2 * kMaxSymbols> parents{};
    std::size_t nodes = alphabet;
    for (; nodes < 2 * alphabet - 1; ++nodes) {
      const std::uint32_t first = pop();
      const std::uint32_t second = pop();
      parents[first & 0xFF] = parents[second & 0xFF] = nodes;
      push(((first >> 16) + (second >> 16)) << 16 | (std::max(first & 0xFF00, second & 0xFF00) + 0x100) | nodes);
    }
    if ((pop() >> 8 & 0xFF) <= kMaxCodeBits) {
      std::array<std::uint8_t, 2 * kMaxSymbols> depths{};
      for (std::size_t node = nodes - 1; node-- > 0;) depths[node] = depths[parents[node]] + 1;
      Lengths lengths;
      std::copy_n(depths.begin(), kMaxSymbols, lengths.begin());
      return lengths;
    }
    for (unsigned& count : counts) count = 1 + count / 2;
  }
}

/// The last stage: each group of 50 symbols takes the cheapest of several tables, and the tables are refitted to their
/// groups, four times over.
class TableCoder {
 public:
  std::size_t bits(const Bytes& symbols, std::size_t alphabet) {
    alphabet_ = alphabet;
    tables_ = 2;
    for (const std::size_t step : {200, 600, 1200, 2400}) tables_ += symbols.size() >= step ? 1 : 0;
    count_groups(symbols);
    start_tables(symbols.size());
    choices_.assign(groups_, kMaxTables);
    counts_ = {};
    for (int round = 0; round < 4; ++round) {
      const unsigned changed_tables = choose_tables() | (round == 0 ? ~0U : 0);
      if (changed_tables == 0) break;
      for (std::size_t table = 0; table < tables_; ++table) {
        if ((changed_tables >> table & 1) != 0) lengths_[table] = code_lengths(counts_[table], alphabet_);
      }
    }
    return 3 + 15 + choice_bits() + table_and_symbol_bits();
  }

 private:
  static constexpr std::size_t kGroupSymbols = 50;
  static constexpr std::size_t kMaxTables = 6;
  // A group's bits under every table are summed at once, in fields of one word.
  static constexpr int kCostBits = 10;

  void count_groups(const Bytes& symbols) {
    groups_ = (symbols.size() + kGroupSymbols - 1) / kGroupSymbols;
    group_counts_.assign(groups_ * alphabet_, 0);
    for (std::size_t i = 0; i < symbols.size(); ++i) ++group_counts_[i / kGroupSymbols * alphabet_ + symbols[i]];
  }

  // Each table starts out favouring a range of symbols with an equal share of the uses.
  void start_tables(std::size_t uses_left) {
    Counts totals{};
    for (std::size_t group = 0; group < groups_; ++group) {
      for (std::size_t symbol = 0; symbol < alphabet_; ++symbol) totals[symbol] += count(group, symbol);
    }
    std::size_t first = 0;
    for (std::size_t left = tables_; left > 0; --left) {
      std::size_t end = first;
      std::size_t uses = 0;
      while (uses < uses_left / left && end < alphabet_) uses += totals[end++];
      if (end > first + 1 && left != 1 && (tables_ - left) % 2 == 1) uses -= totals[--end];
      lengths_[left - 1].fill(15);
      std::fill(lengths_[left - 1].begin() + first, lengths_[left - 1].begin() + end, 0);
      first = end;
      uses_left -= uses;
    }
  }

  // Returns a bit for each table that gained or lost a group.
  unsigned choose_tables() {
    std::array<std::uint64_t, kMaxSymbols> lengths{};
    for (std::size_t table = 0; table < tables_; ++table) {
      for (std::size_t symbol = 0; symbol < alphabet_; ++symbol) {
        lengths[symbol] |= std::uint64_t{lengths_[table][symbol]} << table * kCostBits;
      }
    }
    unsigned changed_tables = 0;
    for (std::size_t group = 0; group < groups_; ++group) {
      std::uint64_t costs = 0;
      for (std::size_t symbol = 0; symbol < alphabet_; ++symbol) costs += lengths[symbol] * count(group, symbol);
      std::uint64_t best = std::numeric_limits<std::uint64_t>::max();
      for (std::size_t table = 0; table < tables_; ++table, costs >>= kCostBits) {
        best = std::min(best, costs % (1U << kCostBits) << 8 | table);
      }
      const auto choice = static_cast<std::uint8_t>(best);
      if (choice == choices_[group]) continue;
      for (std::size_t symbol = 0; symbol < alphabet_; ++symbol) {
        counts_[choices_[group]][symbol] -= count(group, symbol);
        counts_[choice][symbol] += count(group, symbol);
      }
      changed_tables |= 1U << choice | 1U << choices_[group];
      choices_[group] = choice;
    }
    return changed_tables;
  }

  // Choices are moved to front, and written in unary.
  [[nodiscard]] std::size_t choice_bits() const {
    std::array<int, kMaxTables> last_use{-1, -2, -3, -4, -5, -6};
    std::size_t bits = groups_;
    for (std::size_t group = 0; group < groups_; ++group) {
      for (const int use : last_use) bits += use > last_use[choices_[group]] ? 1 : 0;
      last_use[choices_[group]] = static_cast<int>(group);
    }
    return bits;
  }

  // A table lists its first length, and then two bits for each step up or down.
  [[nodiscard]] std::size_t table_and_symbol_bits() const {
    std::size_t bits = 5 * tables_;
    for (std::size_t table = 0; table < tables_; ++table) {
      int previous = lengths_[table][0];
      for (std::size_t symbol = 0; symbol < alphabet_; ++symbol) {
        const int length = lengths_[table][symbol];
        bits += 2 * std::abs(length - previous) + 1 + length * counts_[table][symbol];
        previous = length;
      }
    }
    return bits;
  }

  [[nodiscard]] unsigned count(std::size_t group, std::size_t symbol) const {
    return group_counts_[group * alphabet_ + symbol];
  }

  std::size_t alphabet_ = 0;
  std::size_t tables_ = 0;
  std::size_t groups_ = 0;
  std::vector<std::uint16_t> group_counts_;
  Bytes choices_;
  std::array<Counts, kMaxTables + 1> counts_{};  // the last for groups without a table yet
  std::array<Lengths, kMaxTables> lengths_{};
};

}  // namespace ncdseq::engines::bzip2
