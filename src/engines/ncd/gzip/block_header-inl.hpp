// The bits of a dynamic block's header, for all lanes at once and in bytes.
//
// The header lists the code lengths of both trees, shortens runs, and codes the result with a third Huffman tree.
// Only that tree's total matters, and it is the same for any order of ties, so sorting replaces zlib's heap.

#if defined(NCDSEQ_GZIP_BLOCK_HEADER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_BLOCK_HEADER_INL
#undef NCDSEQ_GZIP_BLOCK_HEADER_INL
#else
#define NCDSEQ_GZIP_BLOCK_HEADER_INL
#endif

#include "engines/ncd/gzip/block-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

class BlockHeader {
 public:
  /// The lengths that reads' codes stay within. Fewer symbols make the third tree quicker.
  static constexpr unsigned kUsualCodeBits = 9;

  /// Writes the bits, and returns the lanes where zlib may have had to shorten a code that came out too long.
  static LaneSet price(const Code (&codes)[2], ShortRow& bits) {
    Bytes longest = bytes(0);
    for (const Code& code : codes) {
      for (std::size_t i = 0; i < code.size; ++i) longest = hn::Max(longest, code.lengths[i].load());
    }
    const bool is_usual = !any_nonzero(hn::SaturatedSub(longest, bytes(kUsualCodeBits)));
    const Bytes too_deep = is_usual ? price_up_to<kUsualCodeBits>(codes, bits) : price_up_to<kMaxCodeBits>(codes, bits);
    return nonzero_lanes(too_deep | hn::SaturatedSub(longest, bytes(kMaxCodeBits)));
  }

  /// The bits if each length is listed as often as `listings[length]` says, and nothing is repeated. Of the codes'
  /// lengths, only the zeros matter.
  template <unsigned kLongest>
  HWY_NOINLINE static void price_listings(const Code (&codes)[2], const ByteRow* listings, ShortRow& bits) {
    Bytes counts[kLength + kLongest + 1];
    for (unsigned symbol = 0; symbol <= kLength + kLongest; ++symbol)
      counts[symbol] = symbol <= kLength ? bytes(0) : listings[symbol - kLength].load();
    for (const Code& code : codes) count_zero_runs(code, counts);
    price_counts<kLongest>(counts, bits);
  }

 private:
  // The header's symbols: three kinds of run, then the code lengths from zero.
  enum : unsigned { kRepeat, kShortZeroRun, kLongZeroRun, kLength };

  template <unsigned kLongest>
  HWY_NOINLINE static Bytes price_up_to(const Code (&codes)[2], ShortRow& bits) {
    Bytes counts[kLength + kLongest + 1];
    for (Bytes& count : counts) count = bytes(0);
    for (const Code& code : codes) {
      count_zero_runs(code, counts);
      count_lengths<kLongest>(code, counts);
    }
    return price_counts<kLongest>(counts, bits);
  }

  template <unsigned kLongest>
  static HWY_INLINE Bytes price_counts(Bytes (&counts)[kLength + kLongest + 1], ShortRow& bits) {
    Bytes listed = bytes(0);
#pragma GCC unroll 16
    for (unsigned length = 1; length <= kLongest; ++length) {
      listed = hn::Max(listed, hn::IfThenZeroElse(counts[kLength + length] == bytes(0), bytes(kListedThrough[length])));
    }
    for (std::size_t half = 0; half < 2; ++half) {
      bits.store(shorts(kSizeFieldBits) + shorts(3) * half_of(listed + counts[kShortZeroRun], half) +
                     shorts(2) * half_of(counts[kRepeat], half) + shorts(7) * half_of(counts[kLongZeroRun], half),
                 half);
    }
    return add_tree_bits(counts, bits);
  }

  static HWY_INLINE void count_zero_runs(const Code& code, Bytes* counts) {
    // By the size of a run.
    static constexpr NibbleTable kPlainZeros{{0, 1, 2}};
    static constexpr NibbleTable kIsShortRun{{0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1}};
    static constexpr NibbleTable kIsLongRun{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}};
    constexpr int kLongestZeroRun = 138;
    Bytes zeros = bytes(0);
    for (std::size_t i = 0; i < code.size; ++i) {
      if (const unsigned skipped = code.unused_before[i]) {
        // Only the gap between the letters and the end of the block needs two runs, and the second is long too.
        const bool needs_two_runs = skipped > kLongestZeroRun;
        if (needs_two_runs) counts[kLongZeroRun] += bytes(1);
        zeros += bytes(needs_two_runs ? skipped - kLongestZeroRun : skipped);
      }
      const auto is_unused = code.lengths[i].load() == bytes(0);
      const Bytes ended_zeros = hn::IfThenZeroElse(is_unused, hn::Min(zeros, bytes(11)));
      counts[kLength] += kPlainZeros[ended_zeros];
      counts[kShortZeroRun] += kIsShortRun[ended_zeros];
      counts[kLongZeroRun] += kIsLongRun[ended_zeros];
      zeros = hn::IfThenElseZero(is_unused, zeros + bytes(1));
    }
  }

  template <unsigned kLongest>
  static HWY_INLINE void count_lengths(const Code& code, Bytes* counts) {
    // By a length's place in its run. The fourth turns all but the first into a repeat, which lasts to the seventh;
    // from there every six form another repeat, once three of them have come.
    constexpr std::uint8_t kLessTwo = -2;
    static constexpr NibbleTable kNextPlace{{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 8}};
    static constexpr NibbleTable kPlainChange{{0, 1, 1, 1, kLessTwo, 0, 0, 0, 1, 1, kLessTwo}};
    static constexpr NibbleTable kStartsRepeat{{0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1}};
    Bytes place = bytes(0);
    Bytes previous = bytes(0);
    for (std::size_t i = 0; i < code.size; ++i) {
      if (code.unused_before[i] != 0) place = bytes(0);
      const Bytes length = code.lengths[i].load();
      place = hn::IfThenZeroElse(length == bytes(0), kNextPlace[hn::IfThenElseZero(length == previous, place)]);
      previous = length;
      counts[kRepeat] += kStartsRepeat[place];
      const Bytes change = kPlainChange[place];
      for (unsigned bits = 1; bits <= kLongest; ++bits) {
        counts[kLength + bits] += hn::IfThenElseZero(length == bytes(bits), change);
      }
    }
  }

  // Inserts a weight into the sorted weights from `first` to `end`, which then start one place earlier.
  static HWY_INLINE void insert(Bytes weight, Bytes* weights, std::size_t first, std::size_t end) {
#pragma GCC unroll 19
    for (std::size_t i = first; i < end; ++i) {
      weights[i - 1] = hn::Min(weight, weights[i]);
      weight = hn::Max(weight, weights[i]);
    }
    weights[end - 1] = weight;
  }

  // Adds the weights of the tree's inner nodes. Returns non-zero where the tree may be too deep: weights grow at least
  // like Fibonacci's numbers on the way to the root, so the longest such series among them bounds the depth.
  template <std::size_t kSymbols>
  static HWY_INLINE Bytes add_tree_bits(Bytes (&weights)[kSymbols], ShortRow& bits) {
    const Bytes none = bytes(0xFF);
#pragma GCC unroll 19
    for (std::size_t i = kSymbols; i-- > 0;) {
      insert(hn::IfThenElse(weights[i] == bytes(0), none, weights[i]), weights, i + 1, kSymbols);
    }
    Bytes depth = bytes(0);
    Bytes last_in_series = bytes(1);
    Bytes least_next = bytes(2);
#pragma GCC unroll 19
    for (std::size_t i = 0; i + 1 < kSymbols; ++i) {
      const Bytes sum = hn::SaturatedAdd(weights[i], weights[i + 1]);
      insert(sum, weights, i + 2, kSymbols);
      const Bytes inner = hn::IfThenZeroElse(sum == none, sum);
      for (std::size_t half = 0; half < 2; ++half) bits.add(half_of(inner, half), half);
      const auto extends = hn::Max(inner, least_next) == inner;
      depth = count_where<std::uint8_t>(extends, depth);
      least_next = hn::IfThenElse(extends, hn::SaturatedAdd(inner, last_in_series), least_next);
      last_in_series = hn::IfThenElse(extends, inner, last_in_series);
    }
    return hn::SaturatedSub(depth, bytes(kMaxHeaderCodeBits));
  }
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
