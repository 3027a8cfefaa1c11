// zlib's choice between literals and matches, for all lanes at once and without a branch.
//
// A position that no match covers takes its best match, unless the next position has a longer one; otherwise it is a
// literal. Matches start at least three positions apart, so a group of three positions shares one row of chosen
// matches, and only those have their distance codes worked out and counted.

#if defined(NCDSEQ_GZIP_LAZY_PARSER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_LAZY_PARSER_INL
#undef NCDSEQ_GZIP_LAZY_PARSER_INL
#else
#define NCDSEQ_GZIP_LAZY_PARSER_INL
#endif

#include "engines/ncd/gzip/match_counter-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

/// Where each lane's match comes from, in two bytes that its finder can turn into a distance code.
struct Sources {
  Bytes high;
  Bytes low;
};

/// `Length` must hold the longest match.
template <class Length>
class LazyParser {
 public:
  /// `text_bytes` bounds the distances.
  void start(std::size_t text_bytes) {
    text_bytes_ = text_bytes;
    covering_ = passed_over_ = Lengths::each(0);
  }

  /// Parses at most `kStretch` rows, a multiple of three, and adds the symbols of their matches. The finder has
  ///   `lengths(row)`, of the best matches, which is called for each row in turn and for one more;
  ///   `sources(row, lengths)`, of those matches, which is called for each row in turn;
  ///   `add_literals(row, flags)`, which is told the lanes in which a position is a literal;
  ///   `distance_codes(sources, first row, steps)`, for sources that it gave so many rows after a first.
  /// Returns the finder as that left it. `kWatches` is for `relied_on_short_search`.
  template <bool kWatches, class Finder>
  HWY_INLINE Finder parse(Finder finder, std::size_t rows, SymbolCounts& counts) {
    const std::size_t groups = rows / kMinMatch;
    choose<kWatches>(finder, groups);
    find_codes(finder, groups);
    counter_.count(chosen_, highs_, groups, text_bytes_, counts);
    return finder;
  }

  /// The lanes where a good match gave way to a longer one, which zlib finds only within its short search.
  [[nodiscard]] LaneSet relied_on_short_search() const {
    return nonzero_lanes((passed_over_ - Lengths::each(kGoodMatch - 1)).in_bytes());
  }

 private:
  using Lengths = Numbers<Length>;

  template <bool kWatches, class Finder>
  HWY_NOINLINE void choose(Finder& kept_finder, std::size_t groups) {
    // Copies, which byte stores cannot alias, stay in registers.
    Finder finder = kept_finder;
    Lengths covering = covering_;
    Lengths passed_over = passed_over_;
    Lengths best = finder.lengths(0);
    for (std::size_t group = 0; group < groups; ++group) {
      Lengths chosen = Lengths::each(0);
      Sources chosen_sources{};
      Bytes chosen_step = bytes(0);
#pragma GCC unroll 3
      for (std::size_t step = 0; step < kMinMatch; ++step) {
        const std::size_t row = group * kMinMatch + step;
        // If the group has a match, it starts at the last position that was free.
        const Flags is_free = covering.is_zero();
        const Sources sources = finder.sources(row, best);
        chosen_sources = step == 0 ? sources
                                   : Sources{hn::IfThenElse(is_free, sources.high, chosen_sources.high),
                                             hn::IfThenElse(is_free, sources.low, chosen_sources.low)};
        if (step > 0) chosen_step = hn::IfThenElse(is_free, bytes(step), chosen_step);

        const Lengths next = finder.lengths(row + 1);
        const Lengths taken = best.where(best.equals(best.max(next.max(Lengths::each(kMinMatch))))).where(is_free);
        chosen = chosen | taken;
        covering = covering | taken;
        const Flags is_literal = covering.is_zero();
        covering = covering - Lengths::each(1);
        finder.add_literals(row, is_literal);
        if constexpr (kWatches) passed_over = passed_over.max(best.where(is_literal));
        best = next;
      }
      chosen.store(chosen_[group]);
      highs_[group].store(chosen_sources.high);
      lows_[group].store(chosen_sources.low);
      steps_[group].store(chosen_step);
    }
    covering_ = covering;
    passed_over_ = passed_over;
    kept_finder = finder;
  }

  template <class Finder>
  HWY_NOINLINE void find_codes(const Finder finder, std::size_t groups) {
#pragma GCC unroll 2
    for (std::size_t group = 0; group < groups; ++group) {
      const Bytes codes =
          finder.distance_codes({highs_[group].load(), lows_[group].load()}, group * kMinMatch, steps_[group].load());
      highs_[group].store(codes | hn::VecFromMask(Tag<std::uint8_t>(), Lengths::of(chosen_[group]).is_zero()));
    }
  }

  Lengths covering_;     // what is left of the last match taken
  Lengths passed_over_;  // the best match that gave way to a literal
  // Each group's match: its length, its source, and the position in the group where it starts. Distance codes then take
  // the high bytes' place.
  Row<Length> chosen_[kStretchGroups];
  ByteRow highs_[kStretchGroups];
  ByteRow lows_[kStretchGroups];
  ByteRow steps_[kStretchGroups];
  MatchCounter counter_;
  std::size_t text_bytes_ = 0;
};

/// Whole groups. The parser also looks at the row after them.
constexpr std::size_t rows_to_parse(std::size_t text_bytes) {
  return (text_bytes + kMinMatch - 1) / kMinMatch * kMinMatch;
}

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
