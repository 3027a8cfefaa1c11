// The size of a gzip file from its symbol counts, for all lanes at once: the smaller of a block with its own trees and
// one with the fixed trees. A stored block never wins, because the fixed codes take at most 8 bits for a capital.

#if defined(NCDSEQ_GZIP_BLOCK_PRICER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_BLOCK_PRICER_INL
#undef NCDSEQ_GZIP_BLOCK_PRICER_INL
#else
#define NCDSEQ_GZIP_BLOCK_PRICER_INL
#endif

#include <array>
#include <bit>

#include "engines/ncd/gzip/block_header-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

class BlockPricer {
 public:
  /// Writes the sizes in bytes, and returns the lanes where they may not be zlib's. Spoils the counts.
  LaneSet price(SymbolCounts& counts, ShortRow& sizes) {
    const Usage literals = list_used(counts, counts.literals_and_lengths(), 0, codes_[kLiteralCode]);
    const Usage distances = list_used(counts, counts.distances(), kFirstDistanceSymbol, codes_[kDistanceCode]);
    pad_distance_code(distances, counts);

    using SmallTree = HuffmanTree<std::int16_t>;
    const bool is_small =
        codes_[kLiteralCode].size <= SmallTree::kMaxSymbols && lanes_over(literals.uses, SmallTree::kMaxWeight) == 0;
    LaneSet unsure = 0;
    if (!is_small || !price_with(small_trees_, counts, sizes, unsure)) price_with(large_trees_, counts, sizes, unsure);
    // An empty text, with one symbol, makes no tree; it takes the fixed codes anyway.
    return unsure | lanes_over(literals.uses, kBlockTokens - 1);
  }

 private:
  struct Usage {
    ShortRow uses;
    ShortRow symbols;
  };

  static HWY_INLINE Usage list_used(const SymbolCounts& counts, SymbolCounts::SymbolSet candidates,
                                    unsigned first_symbol, Code& code) {
    Shorts uses[2] = {shorts(0), shorts(0)};
    Shorts symbols[2] = {shorts(0), shorts(0)};
    std::size_t size = 0;
    for (; candidates != 0; candidates &= candidates - 1) {
      const unsigned symbol = first_symbol + std::countr_zero(candidates);
      for (std::size_t half = 0; half < 2; ++half) {
        uses[half] = hn::SaturatedAdd(uses[half], counts[symbol].load(half));
        symbols[half] += hn::Min(counts[symbol].load(half), shorts(1));
      }
      code.symbols[size] = symbol;
      size += any_nonzero(counts[symbol].load(0) | counts[symbol].load(1)) ? 1 : 0;
    }
    code.size = size;
    Usage usage;
    for (std::size_t half = 0; half < 2; ++half) {
      usage.uses.store(uses[half], half);
      usage.symbols.store(symbols[half], half);
    }
    return usage;
  }

  // zlib gives a tree of under two symbols one use each of the lowest codes: 0 and 1 for none, the next code after a
  // lone 0 or 1, and 0 otherwise.
  void pad_distance_code(const Usage& distances, SymbolCounts& counts) {
    for (std::size_t half = 0; half < 2; ++half) {
      padding_.store(hn::Max(shorts(2) - distances.symbols.load(half), shorts(0)), half);
    }
    if (!any_nonzero(padding_.load(0) | padding_.load(1))) [[likely]]
      return;
    for (std::size_t half = 0; half < 2; ++half) {
      const Shorts is_short = hn::Min(padding_.load(half), shorts(1));
      const Shorts has_none = shift_down<1>(padding_.load(half));
      const Shorts has_only_0 = hn::Min(counts[kFirstDistanceSymbol].load(half), is_short);
      const Shorts has_only_1 = hn::Min(counts[kFirstDistanceSymbol + 1].load(half), is_short);
      counts.edit(kFirstDistanceSymbol).add(is_short - has_only_0 - has_only_1, half);
      counts.edit(kFirstDistanceSymbol + 1).add(has_none + has_only_0, half);
      counts.edit(kFirstDistanceSymbol + 2).add(has_only_1, half);
    }
    list_used(counts, counts.distances(), kFirstDistanceSymbol, codes_[kDistanceCode]);
  }

  struct SymbolBits {
    int extra;
    int fixed;
  };

  static constexpr std::array<SymbolBits, kSymbolSlots> tabulate_symbol_bits() {
    std::array<SymbolBits, kSymbolSlots> table{};
    for (unsigned symbol = 0; symbol < kSymbolSlots; ++symbol) {
      table[symbol] = {static_cast<int>(extra_bits(symbol)), static_cast<int>(fixed_code_bits(symbol))};
    }
    return table;
  }

  template <class T>
  bool price_with(HuffmanTree<T> (&trees)[2], const SymbolCounts& counts, ShortRow& sizes, LaneSet& unsure) {
    static constexpr auto kSymbolBits = tabulate_symbol_bits();
    Row<T> coded_bits;
    coded_bits.fill(0);
    if (!HuffmanTree<T>::build_both(counts, trees, codes_, coded_bits)) return false;
    ShortRow header_bits;
    unsure = BlockHeader::price(codes_, header_bits);

    Row<T> file_bytes;
    for (std::size_t part = 0; part < Row<T>::kParts; ++part) {
      const auto padding = load_as<T>(padding_, part);
      auto extra = all<T>(0);
      auto fixed = padding * all<T>(-kSymbolBits[kFirstDistanceSymbol].fixed);
      for (const Code& code : codes_) {
        for (std::size_t i = 0; i < code.size; ++i) {
          const auto count = load_as<T>(counts[code.symbols[i]], part);
          extra += count * all<T>(kSymbolBits[code.symbols[i]].extra);
          fixed += count * all<T>(kSymbolBits[code.symbols[i]].fixed);
        }
      }
      constexpr int kBlockTypeBits = 3;
      const auto dynamic = coded_bits.load(part) - padding + load_as<T>(header_bits, part);
      const auto bits = hn::Min(dynamic, fixed) + extra + all<T>(kBlockTypeBits);
      file_bytes.store(shift_down<3>(bits + all<T>(7)) + all<T>(kGzipFrameBytes), part);
    }
    for (std::size_t half = 0; half < 2; ++half) sizes.store(file_bytes.low_shorts(half), half);
    return true;
  }

  enum : std::size_t { kLiteralCode, kDistanceCode };

  Code codes_[2];
  ShortRow padding_;  // the uses of distance codes that stand for no match
  HuffmanTree<std::int16_t> small_trees_[2];
  HuffmanTree<std::int32_t> large_trees_[2];
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
