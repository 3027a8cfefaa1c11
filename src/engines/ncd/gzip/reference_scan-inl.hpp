// Counts the symbols of one reference behind each query of a batch, one query to a lane.
//
// A position's best match is the longest of three: its match within the reference, which is known already; its word's
// match in the query; and the buckets' match, which also holds, one byte shorter, at the next position. On a tie that
// is also their order of nearness.

#if defined(NCDSEQ_GZIP_REFERENCE_SCAN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_REFERENCE_SCAN_INL
#undef NCDSEQ_GZIP_REFERENCE_SCAN_INL
#else
#define NCDSEQ_GZIP_REFERENCE_SCAN_INL
#endif

#include "engines/ncd/gzip/bucket_search-inl.hpp"
#include "engines/ncd/gzip/distance_codes-inl.hpp"
#include "engines/ncd/gzip/lazy_parser-inl.hpp"
#include "engines/ncd/gzip/word_lookup-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

/// The size of a pair's texts.
enum class Reach {
  kByte,   ///< Each is under 256 bytes.
  kShort,  ///< Together they are too short for zlib to drop a match or to cut its search.
  kLong,
};

template <class Length>
class ReferenceScan {
 public:
  /// Adds the symbols of the join and the reference. Gives up, returning false, on a match too long for `Length`.
  bool count(const QueryIndex& queries, const Reference& reference, const TextProfile& joined, SymbolCounts& counts) {
    if (reference.longest_own_match > Lengths::kMost) return false;
    const std::size_t longest_query = joined.bytes - 1 - reference.text.size();
    if constexpr (sizeof(Length) == 1) {
      if (std::max(longest_query, reference.text.size()) <= 0xFF)
        return count<Reach::kByte>(queries, longest_query, reference, counts);
      if (joined.bytes <= kMaxShortMatchDistance && joined.is_searched_in_full(true))
        return count<Reach::kShort>(queries, longest_query, reference, counts);
    }
    return count<Reach::kLong>(queries, longest_query, reference, counts);
  }

  [[nodiscard]] LaneSet relied_on_short_search() const { return parser_.relied_on_short_search(); }

 private:
  using Lengths = Numbers<Length>;

  // Fetching words so many rows early took a quarter off the parser on Zen 3, and 30 rows did no better.
  static constexpr std::size_t kWordsAhead = 12;

  // A source is a nearness in the high byte, or else the two bytes of the word table.
  template <Reach kReach>
  struct Finder {
    HWY_INLINE Lengths lengths(std::size_t row) {
      hwy::Prefetch(kReach == Reach::kLong ? words.of(seeds[row + kWordsAhead].word) : word(row + kWordsAhead));
      if (row % kMinMatch == 1) {
        hwy::Prefetch(seeds + row + kLookAhead);
        hwy::Prefetch(own_matches + row + kLookAhead);
      }
      carried = (carried - Lengths::each(1)).max(Lengths::of(scan->buckets_.lengths[row]));
      if constexpr (kReach == Reach::kLong) {
        constexpr int kLeastNearness = 0xFF - distance_code(kMaxShortMatchDistance - 1);
        const Bytes nearness = nearness_at(row);
        const Flags is_too_far = hn::Min(nearness, bytes(kLeastNearness - 1)) == nearness;
        carried = carried - Lengths::of(hn::IfThenElseZero(
                                hn::And(is_too_far, carried.equals(Lengths::each(kMinMatch))), bytes(1)));
      }
      return carried.max(word_lengths(row)).max(Lengths::each(own_matches[row].length));
    }

    HWY_INLINE Sources sources(std::size_t row, Lengths best) {
      carried_nearness = nearness_at(row);
      const Bytes highs =
          kReach == Reach::kByte ? bytes(0) : load(word(row) + (kReach == Reach::kLong ? words.highs_offset : kLanes));
      const Flags is_word = word_lengths(row).equals(best);
      const Bytes in_query = kReach == Reach::kByte ? hn::IfThenZeroElse(is_word, carried_nearness)
                                                    : hn::IfThenElse(is_word, highs, carried_nearness);
      const OwnMatch& own = own_matches[row];
      return {hn::IfThenElse(Lengths::each(own.length).equals(best), bytes(own.nearness), in_query), load(word(row))};
    }

    HWY_INLINE void add_literals(std::size_t row, Flags is_literal) const {
      ByteRow& count = scan->literals_[seeds[row + 1].previous];
      count.store(count_where<std::uint8_t>(is_literal, count.load()));
    }

    [[nodiscard]] HWY_INLINE Bytes distance_codes(Sources sources, std::size_t first_row, Bytes steps) const {
      if constexpr (kReach == Reach::kByte) {
        return nearness_or(sources.high, distance_codes_of_sums(sources.low, steps + bytes(start + first_row)));
      } else {
        const Bytes high = kReach == Reach::kLong && words.highs_shift == 0
                               ? sources.high
                               : hn::ShiftRight<WordTable::kLengthBits>(sources.high);
        return nearness_or(sources.high, distance_codes_in_query(high, sources.low, start + first_row, steps));
      }
    }

    [[nodiscard]] HWY_INLINE const std::uint8_t* word(std::size_t row) const {
      return kReach == Reach::kLong ? scan->long_words_.rows()[row] : words.rows + seeds[row].word * (2 * kLanes);
    }
    [[nodiscard]] HWY_INLINE Lengths word_lengths(std::size_t row) const {
      const Bytes lengths = load(word(row) + kLanes);
      return Lengths::of(kReach == Reach::kByte ? lengths : lengths & bytes(WordTable::kLengthMask));
    }
    [[nodiscard]] HWY_INLINE Bytes nearness_at(std::size_t row) const {
      return hn::IfThenElse(Lengths::of(scan->buckets_.lengths[row]).is_zero(), carried_nearness,
                            scan->buckets_.nearnesses[row].load());
    }

    Lengths carried;
    Bytes carried_nearness;
    ReferenceScan* scan;
    WordTable words;
    std::size_t start = 0;
    const Seed* seeds = nullptr;
    const OwnMatch* own_matches = nullptr;
  };

  template <Reach kReach>
  HWY_NOINLINE bool count(const QueryIndex& queries, std::size_t longest_query, const Reference& reference,
                          SymbolCounts& counts) {
    Finder<kReach> finder{Lengths::each(0), bytes(0), this, queries.words()};
    counts.add(kJoinSymbol, bytes(1));
    buckets_.start();
    parser_.start(longest_query + 1 + reference.text.size());
    const std::size_t all_rows = rows_to_parse(reference.text.size());
    for (std::size_t start = 0; start < all_rows; start += kStretch) {
      const std::size_t rows = std::min(kStretch, all_rows - start);
      if constexpr (kReach == Reach::kLong)
        long_words_.look_up(queries.words(), reference, longest_query, start, rows + 1);
      if (!buckets_.search(queries, reference, start, rows)) return false;
      finder.start = start;
      finder.seeds = reference.seeds + start;
      finder.own_matches = reference.own_matches + start;
      // The last stretch has looked at this one's first row already.
      finder.carried = finder.carried + Lengths::each(1);
      finder = parser_.template parse<kReach == Reach::kLong>(finder, rows, counts);
      for (auto rest = reference.profile.letters; rest != 0; rest &= rest - 1) {
        const unsigned symbol = std::countr_zero(rest);
        counts.add(symbol, literals_[symbol].load());
        literals_[symbol].fill(0);
      }
    }
    return true;
  }

  ByteRow literals_[kLetterSlots]{};
  LazyParser<Length> parser_;
  BucketSearch<Length> buckets_;
  WordLookup long_words_;
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
