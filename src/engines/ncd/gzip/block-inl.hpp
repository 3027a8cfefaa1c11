// What a block's price and the floor under it both start from: the symbols in use, and the bits that no tree changes.

#if defined(NCDSEQ_GZIP_BLOCK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_BLOCK_INL
#undef NCDSEQ_GZIP_BLOCK_INL
#else
#define NCDSEQ_GZIP_BLOCK_INL
#endif

#include <array>
#include <span>

#include "engines/ncd/gzip/symbol_counts-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

/// The symbols that some lane uses in one tree, in order, and their code lengths: zero in a lane that does not.
struct Code {
  static constexpr std::size_t kMaxSymbols = 60;

  std::size_t size = 0;
  std::uint8_t symbols[kMaxSymbols];
  std::uint8_t unused_before[kMaxSymbols];  ///< The codes between a symbol and the one before it.
  ByteRow lengths[kMaxSymbols];
  ShortRow uses;  ///< Of all symbols.
  ShortRow greatest_count;
};

class Block {
 public:
  /// Of literals and lengths, and of distances. Their lengths are left for others to fill in.
  Code codes[2];

  /// The literals and matches, and the block's end.
  [[nodiscard]] const ShortRow& tokens() const { return codes[0].uses; }

  /// The counts must outlive their use here, and are changed if zlib would pad the tree of distances.
  HWY_NOINLINE void take(SymbolCounts& counts) {
    counts_ = &counts;
    list_used(counts.literals_and_lengths(), 0, codes[0]);
    list_used(counts.distances(), kFirstDistanceSymbol, codes[1]);
    pad_distance_code(counts);
  }

  [[nodiscard]] const SymbolCounts& counts() const { return *counts_; }

  /// Gives one lane's counts to an empty lane of others, as they were before any padding.
  void copy_lane(std::size_t lane, SymbolCounts& to, std::size_t to_lane) const {
    for (const Code& code : codes) {
#pragma GCC unroll 4
      for (const unsigned symbol : std::span(code.symbols, code.size))
        to.untracked(symbol)[to_lane] = counts()[symbol].values[lane];
    }
    to.track(0, counts().literals_and_lengths());
    to.track(1, counts().distances());
    for (unsigned code = 0; padding_.values[lane] != 0 && code < kPaddedCodes; ++code) {
      to.edit(kFirstDistanceSymbol + code)[to_lane] -= pads_[code].values[lane];
    }
  }

  /// The bytes of a file with this block, whose symbols and header take so many bits with its own trees, unless the
  /// fixed trees take fewer. A stored block never wins, because the fixed codes take at most 8 bits for a capital.
  template <class T>
  [[nodiscard]] HWY_INLINE Vec<T> file_bytes(Vec<T> coded_and_header, std::size_t part) const {
    static constexpr auto kExtraBits = tabulate<kSymbolSlots, T>(0, extra_bits);
    static constexpr auto kFixedBits = tabulate<kSymbolSlots, T>(0, fixed_code_bits);
    const auto padding = load_as<T>(padding_, part);
    auto extra = all<T>(kBlockTypeBits);
    auto fixed = padding * all<T>(-kFixedBits[kFirstDistanceSymbol]);
    for (const Code& code : codes) {
#pragma GCC unroll 4
      for (const unsigned symbol : std::span(code.symbols, code.size)) {
        const auto count = load_as<T>(counts()[symbol], part);
        extra += count * all<T>(kExtraBits[symbol]);
        fixed += count * all<T>(kFixedBits[symbol]);
      }
    }
    return shift_down<3>(hn::Min(coded_and_header - padding, fixed) + extra + all<T>(7)) + all<T>(kGzipFrameBytes);
  }

 private:
  static constexpr unsigned kPaddedCodes = 3;

  HWY_INLINE void list_used(SymbolCounts::SymbolSet candidates, unsigned first_symbol, Code& code) const {
    static constexpr auto kCodes = tabulate<kSymbolSlots>(0, deflate_code);  // Modulo 256, as are their differences.
    const SymbolCounts& counts = *counts_;
    Shorts uses[2] = {shorts(0), shorts(0)};
    Shorts greatest[2] = {shorts(0), shorts(0)};
    std::size_t size = 0;
    for (; candidates != 0; candidates &= candidates - 1) {
      const unsigned symbol = first_symbol + std::countr_zero(candidates);
      for (std::size_t half = 0; half < 2; ++half) {
        uses[half] = hn::SaturatedAdd(uses[half], counts[symbol].load(half));
        greatest[half] = hn::Max(greatest[half], counts[symbol].load(half));
      }
      code.symbols[size] = symbol;
      size += any_nonzero(counts[symbol].load(0) | counts[symbol].load(1)) ? 1 : 0;
    }
    code.size = size;
    for (unsigned i = 0, next_code = 0; i < size; ++i) {
      code.unused_before[i] = kCodes[code.symbols[i]] - next_code;
      next_code = kCodes[code.symbols[i]] + 1;
    }
    for (std::size_t half = 0; half < 2; ++half) {
      code.uses.store(uses[half], half);
      code.greatest_count.store(greatest[half], half);
    }
  }

  // zlib gives a tree of under two symbols one use each of the lowest codes: 0 and 1 for none, the next code after a
  // lone 0 or 1, and 0 otherwise.
  void pad_distance_code(SymbolCounts& counts) {
    for (std::size_t half = 0; half < 2; ++half) {
      const Shorts uses = codes[1].uses.load(half);
      padding_.store(
          hn::IfThenElseZero(uses == codes[1].greatest_count.load(half), shorts(2) - hn::Min(uses, shorts(1))), half);
    }
    if (!any_nonzero(padding_.load(0) | padding_.load(1))) [[likely]]
      return;
    for (std::size_t half = 0; half < 2; ++half) {
      const Shorts is_short = hn::Min(padding_.load(half), shorts(1));
      const Shorts has_none = shift_down<1>(padding_.load(half));
      const Shorts has_only_0 = hn::Min(counts[kFirstDistanceSymbol].load(half), is_short);
      const Shorts has_only_1 = hn::Min(counts[kFirstDistanceSymbol + 1].load(half), is_short);
      pads_[0].store(is_short - has_only_0 - has_only_1, half);
      pads_[1].store(has_none + has_only_0, half);
      pads_[2].store(has_only_1, half);
      for (unsigned code = 0; code < kPaddedCodes; ++code)
        counts.edit(kFirstDistanceSymbol + code).add(pads_[code].load(half), half);
    }
    list_used(counts.distances(), kFirstDistanceSymbol, codes[1]);
  }

  const SymbolCounts* counts_ = nullptr;
  ShortRow padding_;  // the uses of distance codes that stand for no match
  ShortRow pads_[kPaddedCodes];
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
