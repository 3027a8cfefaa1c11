#pragma once

// The matches that liblzma's BT4 finder reports. Its hashes and its limit on depth are kept, since they hide some
// matches. The tables are never cleared: what a text wrote is undone, which also lets a query's part be kept.

#include <lzma.h>

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "engines/ncd/lzma/lzma_format.hpp"

namespace ncdseq::engines::lzma {

struct Match {
  unsigned length;
  unsigned gap;
};

using Text = std::span<const std::uint8_t>;

class MatchFinder {
 public:
  MatchFinder() {
    // liblzma hashes with the table of CRC-32, which is the checksum of each byte without the two inversions.
    for (unsigned value = 0; value < crc_table_.size(); ++value) {
      const auto byte = static_cast<std::uint8_t>(value);
      crc_table_[value] = ~lzma_crc32(&byte, 1, ~0U);
    }
  }

  /// Ever longer and farther matches, up to `kNiceMatch`. Positions must not go back.
  std::span<const Match> matches_at(Text text, unsigned position) {
    if (children_.size() < 2 * (text.size() + 1)) children_.resize(2 * (text.size() + 1));
    while (inserted_ <= position) insert(text, inserted_++);
    return {matches_.data(), found_};
  }

  /// Remembers the positions so far, for `return_to_mark`.
  void mark() {
    marked_changes_ = changes_.size();
    marked_children_.assign(children_.begin(),
                            children_.begin() + std::min<std::size_t>(children_.size(), 2 * (inserted_ + 1)));
    marked_inserted_ = inserted_;
  }

  /// The next position to be asked for must be a new one.
  void return_to_mark() {
    for (; changes_.size() > marked_changes_; changes_.pop_back()) {
      for (std::size_t i = 0; i < kTables; ++i) heads_[changes_.back().slots[i]] = changes_.back().earlier[i];
    }
    std::copy(marked_children_.begin(), marked_children_.end(), children_.begin());
    inserted_ = marked_inserted_;
  }

  void clear() {
    marked_changes_ = marked_inserted_ = 0;
    marked_children_.clear();
    return_to_mark();
  }

 private:
  using Node = std::uint16_t;  // A position plus one, or zero for none.

  static constexpr unsigned kDepth = 48;
  // For words of two, three and four bytes.
  static constexpr std::size_t kTables = 3;
  static constexpr std::uint32_t kSlots[kTables] = {1U << 10, 1U << 16, 1U << 22};

  struct Change {
    std::uint32_t slots[kTables];
    Node earlier[kTables];
  };

  void insert(Text text, unsigned position) {
    found_ = 0;
    const unsigned limit = std::min<unsigned>(kNiceMatch, text.size() - position);
    if (limit < 4) return;
    const std::uint8_t* here = &text[position];
    const std::uint32_t two = crc_table_[here[0]] ^ here[1];
    const std::uint32_t three = two ^ here[2] << 8;
    const std::uint32_t four = three ^ crc_table_[here[3]] << 5;
    Change change{{two % kSlots[0], kSlots[0] + three % kSlots[1], kSlots[0] + kSlots[1] + four % kSlots[2]}, {}};
    for (std::size_t i = 0; i < kTables; ++i) change.earlier[i] = std::exchange(heads_[change.slots[i]], position + 1);
    changes_.push_back(change);

    // Within a slot of the two small tables, the first byte settles the others.
    const auto [pair, triple, root] = change.earlier;
    matches_[0] = {2, position - pair};
    found_ = pair != 0 && text[pair - 1] == *here ? 1 : 0;
    matches_[found_] = {3, position - triple};
    found_ += triple != 0 && text[triple - 1] == *here && triple != pair ? 1 : 0;
    unsigned longest = 3;
    if (found_ > 0) {
      Match& last = matches_[found_ - 1];
      last.length = common_bytes(here, here - last.gap - 1, limit);
      longest = std::max(longest, last.length);
    }
    search_tree(text, position, root, longest, limit);
  }

  // Each word has a tree of its places, sorted by the text from there and with the latest on top. The search for the
  // new position splits the tree into the new root's two sides.
  void search_tree(Text text, unsigned position, Node node, unsigned longest, unsigned limit) {
    const std::uint8_t* here = &text[position];
    Node* lower = &children_[2 * (position + 1)];
    Node* higher = lower + 1;
    std::size_t found = found_;
    std::array<Node, 2> rest{};
    for (unsigned depth = 0; depth < kDepth && node != 0; ++depth) {
      const std::uint8_t* there = &text[node - 1];
      const unsigned length = common_bytes(here, there, limit);
      matches_[found] = {length, position - node};
      found += length > longest ? 1 : 0;
      longest = std::max(longest, length);
      Node* children = &children_[2 * std::size_t{node}];
      if (length == limit) {
        rest = {children[0], children[1]};
        break;
      }
      const bool is_lower = there[length] < here[length];
      *(is_lower ? lower : higher) = node;
      lower = is_lower ? children + 1 : lower;
      higher = is_lower ? higher : children;
      node = children[is_lower ? 1 : 0];
    }
    *lower = rest[0];
    *higher = rest[1];
    found_ = found;
  }

  std::array<std::uint32_t, 256> crc_table_{};
  std::vector<Node> heads_ = std::vector<Node>(kSlots[0] + kSlots[1] + kSlots[2]);
  std::vector<Node> children_;
  std::vector<Change> changes_;
  unsigned inserted_ = 0;
  std::array<Match, kNiceMatch + 1> matches_{};
  std::size_t found_ = 0;

  std::size_t marked_changes_ = 0;
  std::vector<Node> marked_children_;
  unsigned marked_inserted_ = 0;
};

}  // namespace ncdseq::engines::lzma
