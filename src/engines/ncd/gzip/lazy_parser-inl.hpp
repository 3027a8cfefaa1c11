// zlib's choice between literals and matches, for all lanes at once and without a branch.
//
// A position that no match covers takes its best match, unless the next position has a longer one; otherwise it is a
// literal. So each row of keys decides the position before it. A match also holds, one byte shorter, at the next
// position: carrying it on here means that a long match need only be found where it starts. Matches start at least
// three positions apart, so three positions share one row of chosen matches, and counting costs a third.

#if defined(NCDSEQ_GZIP_LAZY_PARSER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_LAZY_PARSER_INL
#undef NCDSEQ_GZIP_LAZY_PARSER_INL
#else
#define NCDSEQ_GZIP_LAZY_PARSER_INL
#endif

#include "engines/ncd/gzip/match_counter-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

template <class Key>
class LazyParser {
 public:
  /// `text_bytes` bounds the distances.
  void start(std::size_t text_bytes) {
    text_bytes_ = text_bytes;
    best_.fill(0);
    covering_.fill(0);
    passed_over_.fill(0);
  }

  /// Parses at most `kStretch` rows, a multiple of three. `literals.add(row, part, mask)` is told the lanes in which
  /// the letter before a row is a literal.
  template <class Literals>
  void parse(const Row<Key>* keys, std::size_t rows, Literals literals, SymbolCounts& counts) {
    for (std::size_t part = 0; part < Row<Key>::kParts; part += kTogether) parse_parts(keys, rows, part, literals);
    counter_.count(chosen_, rows / kMinMatch, text_bytes_, counts);
  }

  /// The lanes where a good match gave way to a longer one, which zlib finds only within its short search.
  [[nodiscard]] LaneSet relied_on_short_search() const {
    static_assert(kReachesGoodMatch);
    return lanes_over(passed_over_.high_shorts(0), passed_over_.high_shorts(1), kGoodMatch - 1);
  }

 private:
  static constexpr bool kReachesGoodMatch = kLongestMatch<Key> >= kGoodMatch;
  // Two parts hide each other's latency, and fit the registers.
  static constexpr std::size_t kTogether = 2;

  template <class Literals>
  HWY_INLINE void parse_parts(const Row<Key>* keys, std::size_t rows, std::size_t first_part, Literals literals) {
    const auto one_byte = all<Key>(kOneByte<Key>);
    const auto length_mask = all<Key>(~kGapMask<Key>);
    const auto least_match = all<Key>(match_key<Key>(kMinMatch, kMaxShortMatchDistance - 1));
    Vec<Key> best[kTogether];
    Vec<Key> covering[kTogether];
    Vec<Key> passed_over[kTogether];
    for (std::size_t i = 0; i < kTogether; ++i) {
      best[i] = best_.load(first_part + i);
      covering[i] = covering_.load(first_part + i);
      passed_over[i] = passed_over_.load(first_part + i);
    }
    for (std::size_t group = 0; group < rows / kMinMatch; ++group) {
      Vec<Key> chosen[kTogether] = {all<Key>(0), all<Key>(0)};
#pragma GCC unroll 6
      for (std::size_t step = 0; step < kMinMatch * kTogether; ++step) {
        const std::size_t row = group * kMinMatch + step / kTogether;
        const std::size_t i = step % kTogether;
        const auto rest = best[i] - one_byte;
        const auto next = hn::Max(keys[row].load(first_part + i), rest);
        const auto declines = best[i] < hn::Max(next & length_mask, least_match);
        const auto is_free = covering[i] < one_byte;
        const auto is_literal = hn::And(is_free, declines);
        const auto offer = hn::IfThenZeroElse(declines, rest);
        chosen[i] |= hn::IfThenElseZero(is_free, offer);
        covering[i] = hn::IfThenElse(is_free, offer, covering[i] - one_byte);
        literals.add(row, first_part + i, is_literal);
        if constexpr (kReachesGoodMatch) {
          passed_over[i] = hn::Max(passed_over[i], hn::IfThenElseZero(is_literal, best[i]));
        }
        best[i] = next;
      }
      for (std::size_t i = 0; i < kTogether; ++i) chosen_[group].store(chosen[i], first_part + i);
    }
    for (std::size_t i = 0; i < kTogether; ++i) {
      best_.store(best[i], first_part + i);
      covering_.store(covering[i], first_part + i);
      passed_over_.store(passed_over[i], first_part + i);
    }
  }

  Row<Key> best_;         // the match of the position to decide
  Row<Key> covering_;     // what is left of the last match taken
  Row<Key> passed_over_;  // the best match that gave way to a literal
  Row<Key> chosen_[kStretch / kMinMatch];
  MatchCounter counter_;
  std::size_t text_bytes_ = 0;
};

/// The rows that it takes to decide every position of a text.
constexpr std::size_t rows_to_parse(std::size_t text_bytes) { return (text_bytes / kMinMatch + 1) * kMinMatch; }

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
