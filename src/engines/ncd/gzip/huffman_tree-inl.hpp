// The code lengths of zlib's Huffman tree, for all lanes at once.
//
// Any Huffman tree gives the same bits for the symbols, but the header lists the code lengths, so its size depends on
// how ties are broken. zlib breaks them by the height of the subtree and then by where the nodes lie in its binary
// heap, so the heap itself is run. A lane cannot follow its own path down the heap: instead every parent is compared
// with its children, which changes nothing off the path. A lane with fewer symbols waits until the others' heaps have
// shrunk to its size.

#if defined(NCDSEQ_GZIP_HUFFMAN_TREE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_HUFFMAN_TREE_INL
#undef NCDSEQ_GZIP_HUFFMAN_TREE_INL
#else
#define NCDSEQ_GZIP_HUFFMAN_TREE_INL
#endif

#include <algorithm>
#include <bit>
#include <limits>

#include "engines/ncd/gzip/block-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

/// A node is one integer of type T: its weight, its height, and the index in the code of one of its leaves.
template <class T>
class HuffmanTree {
 public:
  static constexpr int kLeafBits = sizeof(T) == 2 ? 5 : 6;
  static constexpr int kHeightBits = sizeof(T) == 2 ? 3 : 6;
  static constexpr std::size_t kMaxSymbols = std::min<std::size_t>(Code::kMaxSymbols, 1 << kLeafBits);
  static constexpr int kMaxWeight = sizeof(T) == 2 ? 254 : 0x7FFF;

  /// Fills in the lengths of two codes, and adds the bits of their symbols' uses. Returns false if T is too narrow for
  /// the heights. Each step on a heap waits for the one before, so the two trees take turns.
  static bool build_both(const SymbolCounts& counts, HuffmanTree (&trees)[2], Code (&codes)[2], Row<T>& bits) {
    const std::size_t sizes[2] = {trees[0].make_heap(counts, codes[0]), trees[1].make_heap(counts, codes[1])};
    for (std::size_t nodes = std::max(sizes[0], sizes[1]); nodes >= 2; --nodes) {
      HuffmanTree* first = nodes <= sizes[0] ? trees : trees + 1;
      HuffmanTree* end = nodes <= sizes[1] ? trees + 2 : trees + 1;
      for (HuffmanTree* tree = first; tree != end; ++tree) tree->take_lightest(nodes);
      for (HuffmanTree* tree = first; tree != end; ++tree) tree->merge_with_next(nodes, bits);
    }
    return trees[0].find_lengths(sizes[0], codes[0]) && trees[1].find_lengths(sizes[1], codes[1]);
  }

 private:
  static constexpr std::size_t kParts = Row<T>::kParts;
  static constexpr int kWeightShift = kLeafBits + kHeightBits;
  static constexpr int kLeafMask = (1 << kLeafBits) - 1;
  static constexpr int kHeightMask = ((1 << kHeightBits) - 1) << kLeafBits;
  // Weights use the sign bit, because older instruction sets compare only signed integers.
  static constexpr int kWeightless = std::numeric_limits<T>::min();
  static constexpr int kNoNode = std::numeric_limits<T>::max();

  struct Children {
    Vec<T> left;
    Vec<T> right;
  };

  static HWY_INLINE Mask<T> is_heavier(Vec<T> node, Vec<T> other) { return node > (other | all<T>(kLeafMask)); }

  // Returns the size of the largest heap.
  std::size_t make_heap(const SymbolCounts& counts, const Code& code) {
    const std::size_t size = gather_leaves(counts, code);
    // Subtrees of one level are independent, so this equals sifting each parent down from the last to the first.
    for (std::size_t level_start = std::bit_floor(size / 2); level_start > 0; level_start /= 2) {
      for (std::size_t parent = level_start; parent <= size / 2; ++parent) {
        for (std::size_t part = 0; part < kParts; ++part) {
          const auto [left, right] = settle(parent, part, heap_[parent].load(part));
          heap_[2 * parent].store(left, part);
          heap_[2 * parent + 1].store(right, part);
        }
      }
    }
    ambiguous_.fill(0);
    return size;
  }

  // Puts each lane's used symbols at the front of its heap, and returns the size of the largest.
  std::size_t gather_leaves(const SymbolCounts& counts, const Code& code) {
    sizes_.fill(0);
    for (std::size_t leaf = 0; leaf < code.size; ++leaf) {
      for (std::size_t part = 0; part < kParts; ++part) {
        const auto weight = load_as<T>(counts[code.symbols[leaf]], part);
        const auto is_used = weight > all<T>(0);
        sizes_.store(count_where<T>(is_used, sizes_.load(part)), part);
        places_[leaf].store(hn::IfThenElseZero(is_used, sizes_.load(part)), part);
        heap_[leaf + 1].store(hn::ShiftLeft<kWeightShift>(weight) ^ all<T>(kWeightless | leaf), part);
      }
    }
    const Shorts first = sizes_.low_shorts(0);
    const Shorts second = sizes_.low_shorts(1);
    const std::size_t largest = hn::GetLane(hn::MaxOfLanes(Tag<std::int16_t>(), hn::Max(first, second)));
    const std::size_t most_unused =
        code.size - hn::GetLane(hn::MinOfLanes(Tag<std::int16_t>(), hn::Min(first, second)));
    for (std::size_t place = 1; place <= largest; ++place) {
      Vec<T> nodes[kParts];
      for (auto& node : nodes) node = all<T>(kNoNode);
      for (std::size_t leaf = place - 1; leaf < std::min(code.size, place + most_unused); ++leaf) {
        for (std::size_t part = 0; part < kParts; ++part) {
          nodes[part] =
              hn::IfThenElse(places_[leaf].load(part) == all<T>(place), heap_[leaf + 1].load(part), nodes[part]);
        }
      }
      for (std::size_t part = 0; part < kParts; ++part) heap_[place].store(nodes[part], part);
    }
    heap_[largest + 1].fill(kNoNode);
    return largest;
  }

  // Puts the node at `parent`, or swaps it with the lighter child. Returns what belongs in the children's places.
  HWY_INLINE Children settle(std::size_t parent, std::size_t part, Vec<T> node) {
    const auto left = heap_[2 * parent].load(part);
    const auto right = heap_[2 * parent + 1].load(part);
    const auto goes_left = is_heavier(right, left);
    const auto child = hn::IfThenElse(goes_left, left, right);
    const auto sinks = is_heavier(node, child);
    heap_[parent].store(hn::IfThenElse(sinks, child, node), part);
    const auto lower = hn::IfThenElse(sinks, node, child);
    return {hn::IfThenElse(goes_left, lower, left), hn::IfThenElse(goes_left, right, lower)};
  }

  template <std::size_t kPlace = 1>
  HWY_INLINE void sift_down(Vec<T> node, std::size_t nodes, std::size_t part) {
    if constexpr (2 * kPlace <= kMaxSymbols) {
      if (2 * kPlace <= nodes) {
        const auto [left, right] = settle(kPlace, part, node);
        sift_down<2 * kPlace>(left, nodes, part);
        sift_down<2 * kPlace + 1>(right, nodes, part);
        return;
      }
    }
    heap_[kPlace].store(node, part);
  }

  HWY_INLINE void take_lightest(std::size_t nodes) {
#pragma GCC unroll 1
    for (std::size_t part = 0; part < kParts; ++part) {
      const auto root = heap_[1].load(part);
      const auto last = heap_[nodes].load(part);
      lightest_.store(root, part);
      heap_[nodes].store(all<T>(kNoNode), part);
      sift_down(hn::IfThenElse(sizes_.load(part) < all<T>(nodes), root, last), nodes - 1, part);
    }
  }

  HWY_INLINE void merge_with_next(std::size_t nodes, Row<T>& bits) {
#pragma GCC unroll 1
    for (std::size_t part = 0; part < kParts; ++part) {
      const auto waits = sizes_.load(part) < all<T>(nodes);
      const auto first = lightest_.load(part);
      const auto second = heap_[1].load(part);
      const auto leaf = first & all<T>(kLeafMask);
      const auto weight = (first & all<T>(-(1 << kWeightShift))) + (second & all<T>(-(1 << kWeightShift)));
      const auto first_height = first & all<T>(kHeightMask);
      const auto second_height = second & all<T>(kHeightMask);
      const auto height = hn::Min(hn::Max(first_height, second_height) + all<T>(1 << kLeafBits), all<T>(kHeightMask));
      if constexpr (sizeof(T) == 2) {
        // Heights stop at their limit, which can only matter in a tree where two such nodes meet.
        const auto are_tall = hn::AndNot(waits, (first_height & second_height) == all<T>(kHeightMask));
        ambiguous_.store(ambiguous_.load(part) | hn::VecFromMask(Tag<T>(), are_tall), part);
      }
      bits.add(hn::IfThenZeroElse(waits, shift_down<kWeightShift>(weight)), part);
      const auto leaves = leaf | hn::ShiftLeft<8>(second & all<T>(kLeafMask));
      merges_[nodes].store(leaves | hn::VecFromMask(Tag<T>(), waits), part);
      sift_down(hn::IfThenElse(waits, second, (weight ^ all<T>(kWeightless)) | height | leaf), nodes - 1, part);
    }
  }

  // Replays the merges in bytes: a leaf gets one bit longer whenever its subtree is merged.
  bool find_lengths(std::size_t size, Code& code) {
    ByteRow kept[kMaxSymbols + 1];
    ByteRow absorbed[kMaxSymbols + 1];
    for (std::size_t nodes = size; nodes >= 2; --nodes) {
      const Shorts first = merges_[nodes].low_shorts(0);
      const Shorts second = merges_[nodes].low_shorts(1);
      kept[nodes].store(to_bytes(first, second));
      absorbed[nodes].store(to_bytes(shift_down<8>(first), shift_down<8>(second)));
    }
    constexpr std::size_t kTogether = 4;
    static_assert(Code::kMaxSymbols % kTogether == 0);
    for (std::size_t leaf = 0; leaf < code.size; leaf += kTogether) {
      Bytes subtrees[kTogether];
      Bytes lengths[kTogether];
      for (std::size_t i = 0; i < kTogether; ++i) {
        subtrees[i] = bytes(leaf + i);
        lengths[i] = bytes(0);
      }
      for (std::size_t nodes = size; nodes >= 2; --nodes) {
        for (std::size_t i = 0; i < kTogether; ++i) {
          subtrees[i] = hn::IfThenElse(subtrees[i] == absorbed[nodes].load(), kept[nodes].load(), subtrees[i]);
          lengths[i] = count_where<std::uint8_t>(subtrees[i] == kept[nodes].load(), lengths[i]);
        }
      }
      for (std::size_t i = 0; i < kTogether; ++i) code.lengths[leaf + i].store(lengths[i]);
    }
    return !any_nonzero(ambiguous_.low_shorts(0) | ambiguous_.low_shorts(1));
  }

  Row<T> heap_[kMaxSymbols + 2];    // from index 1
  Row<T> places_[kMaxSymbols];      // each leaf's first place in the heap, or zero
  Row<T> merges_[kMaxSymbols + 1];  // by the size of the heap, a leaf of each of the two nodes merged
  Row<T> sizes_;
  Row<T> lightest_;
  Row<T> ambiguous_;
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
