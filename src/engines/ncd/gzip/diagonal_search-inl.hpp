// The best match of every position of short texts, one text to a lane, by trying every distance.
//
// That is quadratic, but takes three byte operations per position and distance for all lanes together, and so beats
// any index up to a thousand bytes or so. Walking a distance backwards, a match is one longer than the next position's
// or empty. Eight distances, a band, share a byte: the length above the place in the band, so one maximum picks.

#if defined(NCDSEQ_GZIP_DIAGONAL_SEARCH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_DIAGONAL_SEARCH_INL
#undef NCDSEQ_GZIP_DIAGONAL_SEARCH_INL
#else
#define NCDSEQ_GZIP_DIAGONAL_SEARCH_INL
#endif

#include <algorithm>
#include <vector>

#include "engines/ncd/gzip/lanes-inl.hpp"
#include "engines/ncd/gzip/match_key.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

class DiagonalSearch {
 public:
  static constexpr std::size_t kBand = 8;
  static constexpr std::size_t kMaxRows = 256 * kBand;
  static constexpr unsigned kLongestMeasured = 256 / kBand - 2;

  /// `letters` has a row for each position, with `kNoLetter` past a text's end. The first row and the `kBand` rows
  /// before it must match nothing. Rows before `first_row` are only sources. Returns the lanes with a match too long to
  /// measure.
  LaneSet search(const ByteRow* letters, std::size_t first_row, std::size_t rows) {
    for (std::size_t row = first_row; row < rows; ++row) best_[row].fill(0);
    for (std::size_t band = 0; band * kBand + 1 < rows; ++band) search_band(letters, first_row, rows, band);
    Bytes greatest = bytes(0);
    for (std::size_t row = first_row; row < rows; ++row) {
      best_[row].store(hn::IfThenZeroElse(letters[row].load() == bytes(kNoLetter), best_[row].load()));
      greatest = hn::Max(greatest, best_[row].load());
    }
    return nonzero_lanes(hn::SaturatedSub(greatest, bytes(0xFF - kBand)));
  }

  HWY_INLINE void write_keys(std::size_t row, Row<WideKey>& keys) const {
    for (std::size_t half = 0; half < 2; ++half) {
      const Shorts best = half_of(best_[row].load(), half);
      const Shorts gap = hn::ShiftLeft<3>(half_of(bands_[row].load(), half)) | hn::AndNot(best, shorts(kBand - 1));
      keys.store_halves(shift_down<3>(best), hn::Not(gap), half);
    }
  }

 private:
  void search_band(const ByteRow* letters, std::size_t first_row, std::size_t rows, std::size_t band) {
    const std::size_t nearest = band * kBand + 1;
    Bytes runs[kBand];
    for (std::size_t i = 0; i < kBand; ++i) runs[i] = bytes(kBand - 1 - i);
    // Byte stores may alias the vectors themselves, which would be read anew for each row.
    ByteRow* const best_rows = best_.data();
    ByteRow* const band_rows = bands_.data();
    for (std::size_t row = rows - 1; row >= std::max(nearest, first_row); --row) {
      const Bytes letter = letters[row].load();
      const ByteRow* source = letters + (row - nearest);
      Bytes best = bytes(0);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kBand; ++i) {
        const auto matches = letter == (source - i)->load();
        runs[i] = hn::IfThenElse(matches, hn::SaturatedAdd(runs[i], bytes(kBand)), bytes(kBand - 1 - i));
        best = hn::Max(best, runs[i]);
      }
      const Bytes nearer = best_rows[row].load();
      const auto keeps_nearer = hn::SaturatedSub(best, nearer | bytes(kBand - 1)) == bytes(0);
      best_rows[row].store(hn::IfThenElse(keeps_nearer, nearer, best));
      band_rows[row].store(hn::IfThenElse(keeps_nearer, band_rows[row].load(), bytes(band)));
    }
  }

  std::vector<ByteRow> best_ = std::vector<ByteRow>(kMaxRows);
  std::vector<ByteRow> bands_ = std::vector<ByteRow>(kMaxRows);
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
