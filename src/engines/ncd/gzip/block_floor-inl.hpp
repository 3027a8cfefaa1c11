// A floor under the size of a file, a few bits short of the truth, at a fraction of the heap's cost.
//
// The heap only breaks ties. Merging the two lightest nodes with minima and maxima gives the symbols' bits exactly, and
// how many codes have each length. It does not tell which of equally frequent symbols gets which length, and so which
// lengths the header folds into repeats. The floor leaves out every length that could be in a repeat: a Huffman code
// never takes more bits for fewer symbols.
//
// Ties change the number of codes of a length only if two equally heavy subtrees of different shapes fall on different
// levels. Their four children then weigh the same, and three are inner nodes. The floor leaves out the lengths below
// them.

#if defined(NCDSEQ_GZIP_BLOCK_FLOOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_BLOCK_FLOOR_INL
#undef NCDSEQ_GZIP_BLOCK_FLOOR_INL
#else
#define NCDSEQ_GZIP_BLOCK_FLOOR_INL
#endif

#include "engines/ncd/gzip/block_header-inl.hpp"
#include "engines/ncd/gzip/numbers-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

template <class T>
class BlockFloor {
 public:
  /// `T` must hold twice any symbol's count. A heavier inner node counts as the most that it holds, which few tokens
  /// keep from costing much. The second limit is too few tokens for a code over 15 bits, or for the bits to overflow.
  static bool suits(const Block& block) {
    constexpr int kMostCount = Numbers<T>::kMost / 2;
    return (lanes_over(block.tokens(), sizeof(T) == 1 ? 200 : 2000) |
            lanes_over(block.codes[0].greatest_count, kMostCount) |
            lanes_over(block.codes[1].greatest_count, kMostCount)) == 0;
  }

  HWY_NOINLINE void find(Block& block, ShortRow& sizes) {
    Row<std::uint16_t> bits;
    bits.fill(0);
    for (ByteRow& row : listings_) row.fill(0);
    unsigned longest = 0;
    for (Code& code : block.codes) {
      const Bytes inner_nodes = merge(block.counts(), code, bits);
      longest = std::max(longest, count_listings(code.size, inner_nodes));
    }
    ShortRow header_bits;
    if (longest <= BlockHeader::kUsualCodeBits) {
      BlockHeader::price_listings<BlockHeader::kUsualCodeBits>(block.codes, listings_, header_bits);
    } else {
      BlockHeader::price_listings<kMaxCodeBits>(block.codes, listings_, header_bits);
    }
    for (std::size_t half = 0; half < 2; ++half) {
      const auto header = as<std::uint16_t>(header_bits.load(half));
      sizes.store(as<std::int16_t>(block.file_bytes<std::uint16_t>(bits.load(half) + header, half)), half);
    }
  }

 private:
  // A node is twice its weight, plus one if it is an inner node, so that leaves go first as in zlib.
  using Nodes = Numbers<T>;
  static constexpr int kNoNode = Nodes::kMost;
  static constexpr std::size_t kShortestRepeated = 4;

  // A merge, and the inner nodes that it and all earlier ones took.
  struct Merge {
    Row<T> lighter;
    Row<T> heavier;
    ByteRow merged_inner_nodes;
  };

  // Adds the symbols' bits, fills `merges_`, and returns each lane's inner nodes.
  HWY_NOINLINE Bytes merge(const SymbolCounts& counts, Code& code, Row<std::uint16_t>& bits) {
    const Nodes one = Nodes::each(1);
    const Nodes none = Nodes::each(kNoNode);
    const std::size_t size = code.size;
    const Bytes inner_nodes = hn::SaturatedSub(gather_leaves(counts, code), bytes(1));
    Bytes merges_left = inner_nodes;
    Nodes earlier[2] = {none, none};
    Nodes tied = none;
    Bytes merged_inner = bytes(0);
    auto twice_bits = Numbers<std::uint16_t>::each(0);
    for (std::size_t done = 1; done < size; ++done) {
      // One pass takes out the two lightest nodes, and moves the others down.
      Nodes first = Nodes::of(nodes_[0]).min(Nodes::of(nodes_[1]));
      Nodes second = Nodes::of(nodes_[0]).max(Nodes::of(nodes_[1]));
      const auto pass = [&](Row<T>* place) HWY_ATTR {
        const Nodes node = Nodes::of(place[2]);
        const Nodes heavier = node.max(first);
        first = first.min(node);
        heavier.max(second).store(place[0]);
        second = second.min(heavier);
      };
      Row<T>* place = nodes_;
      Row<T>* const end = nodes_ + (size - 1 - done);
      for (; place + 4 <= end; place += 4) {
        for (std::size_t i = 0; i < 4; ++i) pass(place + i);
      }
      for (; place != end; ++place) pass(place);
      const Nodes inner = (first & Nodes::each(kNoNode - 1)) + (second | one);
      inner.store(*end);

      merges_left = hn::SaturatedSub(merges_left, bytes(1));
      // The root's weight is known, and may not fit.
      const Nodes weight = (inner - one) - Nodes::ones_where(merges_left == bytes(0));
      twice_bits = twice_bits + Numbers<std::uint16_t>{weight.half(0), weight.half(1)};
      tied = tied.min(inner | (none - Nodes::ones_where(inner.equals(earlier[0]))));
      // Not by std::exchange: it is compiled for the oldest CPUs, which pass vectors in another way.
      earlier[0] = earlier[1];
      earlier[1] = inner;
      merged_inner += ((first & one) + (second & one)).in_bytes();
      first.store(merges_[done].lighter);
      second.store(merges_[done].heavier);
      merges_[done].merged_inner_nodes.store(merged_inner);
    }
    none.store(merges_[size].lighter);
    (tied + (tied - one)).store(lightest_ambiguous_);
    for (std::size_t half = 0; half < 2; ++half)
      bits.add(hn::ShiftRight<1>(twice_bits.parts[half]) + as<std::uint16_t>(code.uses.load(half)), half);
    return inner_nodes;
  }

  // Also lists the leaves that have enough neighbours for a repeat, with no node between one stretch and the next.
  HWY_INLINE Bytes gather_leaves(const SymbolCounts& counts, Code& code) {
    Bytes leaves = bytes(0);
    const std::size_t size = code.size;
    std::size_t listed = 0;
    std::size_t neighbours = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const ShortRow& count = counts[code.symbols[i]];
      const Nodes weight = Nodes::of(count.load(0), count.load(1));
      const Nodes leaf = (weight + weight) | Nodes::ones_where(weight.is_zero());
      const Bytes is_used = weight.min(Nodes::each(1)).in_bytes();
      leaf.store(nodes_[i]);
      code.lengths[i].store(is_used);
      leaves += is_used;
      if (code.unused_before[i] != 0) {
        if (neighbours < kShortestRepeated) {
          listed -= neighbours;
        } else {
          Nodes::each(kNoNode).store(neighbours_[listed++]);
        }
        neighbours = 0;
      }
      leaf.store(neighbours_[listed++]);
      ++neighbours;
    }
    neighbour_count_ = neighbours < kShortestRepeated ? listed - neighbours : listed;
    return leaves;
  }

  // Goes down the levels. The first `deeper` merges made the inner nodes of this level and all below, out of all the
  // nodes below it. Returns the longest code's length.
  HWY_NOINLINE unsigned count_listings(std::size_t symbols, Bytes deeper) {
    Nodes heaviest = Nodes::each(0);
    Bytes leaves_from_here = bytes(0);
    Bytes is_below_tie = bytes(0);
    for (unsigned length = 0;; ++length) {
      Nodes heaviest_below = Nodes::each(0);
      Nodes lightest = Nodes::of(merges_[1].lighter);
      Bytes next_deeper = bytes(0);
      Bytes done = bytes(0);
#pragma GCC unroll 4
      for (const Merge* merge = merges_ + 1; merge + length < merges_ + symbols; ++merge) {
        done += bytes(1);
        const Flags is_last = deeper == done;
        heaviest_below = heaviest_below.unless(is_last, Nodes::of(merge->heavier));
        lightest = lightest.unless(is_last, Nodes::of(merge[1].lighter));
        next_deeper = hn::IfThenElse(is_last, merge->merged_inner_nodes.load(), next_deeper);
      }
      const Bytes leaves_below = deeper + deeper - next_deeper;
      if (length > 0)
        listings_[length].add(surely_listed(
            hn::IfThenElseZero(is_below_tie == bytes(0), leaves_from_here - leaves_below), lightest, heaviest));
      if (!any_nonzero(deeper)) return length;
      const Flags splits_tie =
          hn::And(heaviest_below.equals(lightest), (Nodes::of(lightest_ambiguous_) - lightest).is_zero());
      is_below_tie |= hn::IfThenElseZero(splits_tie, (lightest & Nodes::each(1)).in_bytes());
      heaviest = heaviest_below;
      leaves_from_here = leaves_below;
      deeper = next_deeper;
    }
  }

  // Of a level's leaves. Only symbols within the level's weights can be on it, and a run's first is always listed.
  HWY_INLINE Bytes surely_listed(Bytes leaves, Nodes lightest, Nodes heaviest) const {
    static constexpr NibbleTable kNextPlace{{1, 2, 3, 4, 5, 5}};
    static constexpr NibbleTable kNewlyRepeated{{0, 0, 0, 0, 3, 1}};
    const Flags are_few = hn::Min(leaves, bytes(kShortestRepeated - 1)) == leaves;
    if (hn::AllTrue(Tag<std::uint8_t>(), are_few)) return leaves;
    Bytes place = bytes(0);
    Bytes repeated = bytes(0);
#pragma GCC unroll 4
    for (const Row<T>& row : std::span(neighbours_, neighbour_count_)) {
      const Nodes leaf = Nodes::of(row);
      place = hn::IfThenElseZero(leaf.equals(leaf.max(lightest).min(heaviest)), kNextPlace[place]);
      repeated += kNewlyRepeated[place];
    }
    return hn::IfThenElse(are_few, leaves, hn::Max(hn::SaturatedSub(leaves, repeated), bytes(1)));
  }

  Row<T> nodes_[Code::kMaxSymbols];
  Merge merges_[Code::kMaxSymbols + 1]{};  // from index 1
  Row<T> lightest_ambiguous_;              // twice the first weight that three inner nodes share
  Row<T> neighbours_[2 * Code::kMaxSymbols];
  std::size_t neighbour_count_ = 0;
  ByteRow listings_[kMaxCodeBits + 1];
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
