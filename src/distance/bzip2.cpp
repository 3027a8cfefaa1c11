// bzip2 sizes at level 9.
//
// On short texts libbz2 spends its time in a sort that is made for the worst case and in tables for 256 letters. So
// the size of a short text is worked out here by bzip2's own stages, without writing a bit: shorten runs, sort the
// rotations, move to front, and share the groups of symbols among Huffman tables. Long texts go to the library.

#include <bzlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "ncdseq/distance/compressor.hpp"

namespace ncdseq::distance {
namespace {

using Bytes = std::vector<std::uint8_t>;

// The sort compares repeats in full, so its worst case is quadratic.
constexpr std::size_t kMaxModelledBytes = 25'000;
// Letters, and the lengths of runs. A DNA text has a dozen.
constexpr std::size_t kMaxLetters = 62;
constexpr std::size_t kMaxSymbols = kMaxLetters + 2;

/// The first stage: a run of 4 to 255 bytes becomes four of them and the number of the others.
void shorten_runs(std::string_view text, Bytes& block) {
  block.resize(text.size() + text.size() / 4);
  std::uint8_t* out = block.data();

  for (std::size_t i = 0; i < text.size();) {
    const char letter = text[i];
    if (i + 4 > text.size() || ((text[i + 1] ^ letter) | (text[i + 2] ^ letter) | (text[i + 3] ^ letter)) != 0) {
      *out++ = text[i++];
      continue;
    }
    std::size_t run = 4;
    while (run < 255 && i + run < text.size() && text[i + run] == letter) ++run;
    out = std::fill_n(out, 4, letter);
    *out++ = run - 4;
    i += run;
  }
  block.resize(out - block.data());
}

/// The Burrows-Wheeler transform. Rotations are written in a prefix code that keeps their order and fits the letters'
/// counts, so their leading bits spread evenly, and one counting sort does nearly all the work.
class RotationSorter {
 public:
  /// The letter before each rotation, in the rotations' order. `counts[letter]` is positive for every letter.
  const Bytes& last_letters(const Bytes& block, std::span<const unsigned> counts) {
    const std::size_t size = block.size();
    assign_codes(counts, 0, counts.size(), {0, 0});
    doubled_.assign(block.begin(), block.end());
    doubled_.insert(doubled_.end(), block.begin(), block.end());

    const int bucket_shift = 64 - std::bit_width(size) - 1;
    bucket_ends_.assign((~std::uint64_t{0} >> bucket_shift) + 1, 0);
    unsorted_.resize(size);
    std::uint64_t bits = 0;
    for (std::size_t i = 64; i-- > 0;) bits = prepend(block[i < size ? i : i % size], bits);
    for (std::size_t start = size; start-- > 0;) {
      bits = prepend(block[start], bits);
      unsorted_[start] = (bits & ~kStartMask) | start;
      ++bucket_ends_[bits >> bucket_shift];
    }
    std::exclusive_scan(bucket_ends_.begin(), bucket_ends_.end(), bucket_ends_.begin(), std::uint16_t{0});
    rotations_.resize(size);
    for (const auto rotation : unsorted_) rotations_[bucket_ends_[rotation >> bucket_shift]++] = rotation;
    sort_within_buckets(bucket_shift);

    last_.resize(size);
    for (std::size_t i = 0; i < size; ++i) last_[i] = doubled_[(rotations_[i] & kStartMask) + size - 1];
    return last_;
  }

 private:
  // A rotation is its leading bits above its start.
  static constexpr std::uint64_t kStartMask = 0xFFFF;

  struct Code {
    std::uint64_t bits;  // from the highest
    int length;
  };

  [[nodiscard]] std::uint64_t prepend(std::uint8_t letter, std::uint64_t bits) const {
    return codes_[letter].bits | bits >> codes_[letter].length;
  }

  void assign_codes(std::span<const unsigned> counts, std::size_t first, std::size_t end, Code prefix) {
    if (end - first == 1) {
      codes_[first] = prefix;
      return;
    }
    const unsigned total = std::accumulate(counts.begin() + first, counts.begin() + end, 0U);
    std::size_t middle = first + 1;
    for (unsigned lower = counts[first]; middle + 1 < end && 2 * lower + counts[middle] < total; ++middle) {
      lower += counts[middle];
    }
    assign_codes(counts, first, middle, {prefix.bits, prefix.length + 1});
    assign_codes(counts, middle, end, {prefix.bits | std::uint64_t{1} << (63 - prefix.length), prefix.length + 1});
  }

  void sort_within_buckets(int bucket_shift) {
    const std::size_t size = rotations_.size();
    const auto precedes = [&](std::uint64_t left, std::uint64_t right) {
      if ((left ^ right) > kStartMask) return left < right;
      return std::memcmp(&doubled_[left & kStartMask], &doubled_[right & kStartMask], size) < 0;
    };
    // Most buckets hold one or two rotations, and exchanging neighbours without a branch orders those.
    for (int pass = 0; pass < 2; ++pass) {
      std::uint64_t greatest = rotations_[0];
      for (std::size_t i = 1; i < size; ++i) {
        const std::uint64_t next = rotations_[i];
        const std::uint64_t greater = std::max(greatest, next);
        rotations_[i - 1] = greatest ^ next ^ greater;
        greatest = greater;
      }
      rotations_[size - 1] = greatest;
    }
    for (std::size_t i = 1; i < size; ++i) {
      if (!precedes(rotations_[i], rotations_[i - 1])) continue;
      const std::size_t bucket = rotations_[i] >> bucket_shift;
      i = bucket_ends_[bucket];
      std::sort(rotations_.begin() + (bucket == 0 ? 0 : bucket_ends_[bucket - 1]), rotations_.begin() + i, precedes);
    }
  }

  std::array<Code, kMaxLetters> codes_{};
  Bytes doubled_;
  Bytes last_;
  std::vector<std::uint16_t> bucket_ends_;
  std::vector<std::uint64_t> unsorted_;
  std::vector<std::uint64_t> rotations_;
};

/// Each letter becomes one more than the number of other letters since its last use. Runs of repeats are written as
/// binary numbers in the symbols 0 and 1, and a last symbol ends the block.
void move_to_front(const Bytes& letters, std::size_t alphabet, Bytes& symbols) {
  std::array<std::int64_t, kMaxLetters> last_use{};
  for (std::size_t letter = 0; letter < alphabet; ++letter) last_use[letter] = -1 - static_cast<int>(letter);
  symbols.resize(letters.size() + 2);
  std::uint8_t* out = symbols.data();
  // A run of n repeats is n + 1 without its leading bit, lowest bit first. Most runs are short: two digits are written
  // in any case, and kept if needed.
  unsigned run = 1;
  const auto write_run = [&](unsigned digits) {
    for (; digits >= 8; digits /= 2) *out++ = digits % 2;
    out[0] = digits % 2;
    out[1] = digits / 2 % 2;
    out += std::bit_width(digits / 2);
  };
  std::int64_t now = 0;
  for (const std::uint8_t letter : letters) {
    unsigned rank = 0;
    for (std::size_t other = 0; other < alphabet; ++other) rank += last_use[other] > last_use[letter] ? 1 : 0;
    last_use[letter] = now++;
    const unsigned if_repeat = rank == 0 ? ~0U : 0;
    write_run(run & ~if_repeat);
    *out = rank + 1;
    out += 1 + static_cast<int>(if_repeat);
    run = (run & if_repeat) + 1;
  }
  write_run(run);
  *out++ = alphabet + 1;
  symbols.resize(out - symbols.data());
}

using Counts = std::array<unsigned, kMaxSymbols>;
using Lengths = std::array<std::uint8_t, kMaxSymbols>;

/// libbz2's Huffman code. Its ties depend on the places in its heap, so this is a binary heap that moves alike.
Lengths code_lengths(Counts counts, std::size_t alphabet) {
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

class Bzip2 final : public LibraryCompressor {
 public:
  std::uint32_t size(std::string_view text) override {
    if (text.empty() || text.size() > kMaxModelledBytes) return library_size(text);
    shorten_runs(text, block_);

    std::array<unsigned, 256> counts{};
    for (const std::uint8_t byte : block_) ++counts[byte];
    std::array<std::uint8_t, 256> letter_of_byte{};
    std::size_t letters = 0;
    unsigned used_sixteens = 0;
    for (unsigned byte = 0; byte < counts.size(); ++byte) {
      if (counts[byte] == 0) continue;
      used_sixteens |= 1U << byte / 16;
      letter_of_byte[byte] = letters;
      counts[letters++] = counts[byte];
    }
    if (letters > kMaxLetters) return library_size(text);
    for (std::uint8_t& byte : block_) byte = letter_of_byte[byte];

    move_to_front(sorter_.last_letters(block_, {counts.data(), letters}), letters, symbols_);
    // The stream's mark; the block's mark, checksum, flag and start; the end's mark and checksum.
    constexpr std::size_t kFrameBits = 32 + (48 + 32 + 1 + 24) + (48 + 32);
    const std::size_t alphabet_bits = 16 + 16 * std::popcount(used_sixteens);
    return (kFrameBits + alphabet_bits + coder_.bits(symbols_, letters + 2) + 7) / 8;
  }

 private:
  std::uint32_t library_size(std::string_view text) {
    if (text.size() > std::numeric_limits<int>::max()) {
      throw std::length_error("a sequence is too long for bzip2: cut it into fragments");
    }
    output_.resize(text.size() + text.size() / 100 + 600);
    auto bytes = static_cast<unsigned>(output_.size());
    char* input = const_cast<char*>(text.empty() ? "" : text.data());
    const int status = BZ2_bzBuffToBuffCompress(output_.data(), &bytes, input, text.size(), 9, 0, 0);
    if (status != BZ_OK) throw std::runtime_error("bzip2 failed with status " + std::to_string(status));
    return bytes;
  }

  Bytes block_;
  Bytes symbols_;
  RotationSorter sorter_;
  TableCoder coder_;
  std::vector<char> output_;
};

}  // namespace

std::unique_ptr<LibraryCompressor> make_bzip2() { return std::make_unique<Bzip2>(); }

}  // namespace ncdseq::distance
