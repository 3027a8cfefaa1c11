// The best match of every position within short texts, one text to a lane, by trying every distance.
//
// That is quadratic, but takes three byte operations per position and distance for all lanes together, and so beats any
// index up to a thousand bytes or so. Walking a distance backwards, a match ends where the letters last differed. A
// size depends only on a distance's code, so a band of eight distances needs only its farthest end.

#if defined(NCDSEQ_GZIP_DIAGONAL_SEARCH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_DIAGONAL_SEARCH_INL
#undef NCDSEQ_GZIP_DIAGONAL_SEARCH_INL
#else
#define NCDSEQ_GZIP_DIAGONAL_SEARCH_INL
#endif

#include <algorithm>
#include <vector>

#include "engines/ncd/gzip/deflate_format.hpp"
#include "engines/ncd/gzip/numbers-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

/// `OwnMatch` for each lane.
struct OwnMatchRow {
  Row<std::uint16_t> length;
  ByteRow nearness;
};

class DiagonalSearch {
 public:
  static constexpr std::size_t kBand = 8;
  /// So that no match is too far back for zlib.
  static constexpr std::size_t kMaxRows = kMaxShortMatchDistance;

  /// `letters` has a row for each position, with `kNoLetter` past a text's end and in the `kBand` rows before the
  /// first. Returns the lanes with a match too long to measure.
  HWY_NOINLINE LaneSet search(const ByteRow* letters, std::size_t rows, OwnMatchRow* matches) {
    best_.resize(std::max(best_.size(), rows));
    for (std::size_t row = 0; row < rows; ++row) best_[row].end.fill(0);
    search_band<0>(letters, rows, 0);
    search_band<kBand>(letters, rows, kBand);
    for (std::size_t gap = 2 * kBand; gap + 1 < rows; gap += kBand) search_band<2 * kBand>(letters, rows, gap);
    Bytes farthest = bytes(0);
    for (std::size_t row = 0; row < rows; ++row) {
      const Bytes end = hn::IfThenZeroElse(letters[row].load() == bytes(kNoLetter), best_[row].end.load());
      farthest = hn::Max(farthest, end);
      Numbers<std::uint16_t>::of(hn::SaturatedSub(end, bytes(row % kPage))).store(matches[row].length);
      matches[row].nearness.store(best_[row].nearness.load());
    }
    return nonzero_lanes(hn::SaturatedSub(farthest, bytes(0xFE)));
  }

 private:
  // Ends are counted from the start of a row's page, and stop at 255.
  static constexpr std::size_t kPage = 128;

  struct Best {
    ByteRow end;
    ByteRow nearness;
  };

  // The band's codes change where those from `kLikeGap` do. From 16 on they never do.
  template <unsigned kLikeGap>
  void search_band(const ByteRow* letters, std::size_t rows, std::size_t first_gap) {
    Bytes ends[kBand];
    for (Bytes& end : ends) end = bytes((rows - 1) % kPage + 1);
    // Byte stores may alias the vector itself, which would be read anew for each row.
    Best* const best = best_.data();
    const Bytes first_nearness = bytes(~distance_code(first_gap));
    for (std::size_t row = rows; row > first_gap + 1;) {
      const std::size_t page_start = std::max((row - 1) / kPage * kPage, first_gap + 1);
      for (Bytes here = bytes((row - 1) % kPage); row > page_start; here -= bytes(1)) {
        --row;
        const Bytes letter = letters[row].load();
        const ByteRow* source = letters + (row - 1 - first_gap);
        Bytes nearer_end = best[row].end.load();
        Bytes nearness = best[row].nearness.load();
        Bytes end = nearer_end;
#pragma GCC unroll 8
        for (unsigned i = 0; i < kBand; ++i) {
          ends[i] = hn::IfThenElse(letter == (source - i)->load(), ends[i], here);
          end = hn::Max(end, ends[i]);
          const unsigned code = distance_code(kLikeGap + i);
          if (code == distance_code(kLikeGap + i + 1)) continue;
          nearness = hn::IfThenElse(end == nearer_end, nearness, kLikeGap < 2 * kBand ? bytes(~code) : first_nearness);
          nearer_end = end;
        }
        best[row].end.store(end);
        best[row].nearness.store(nearness);
      }
      for (Bytes& end : ends) end = hn::SaturatedAdd(end, bytes(kPage));
    }
  }

  std::vector<Best> best_;
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
