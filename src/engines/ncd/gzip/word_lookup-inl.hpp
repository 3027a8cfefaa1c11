// The rows of the queries' word table for a stretch of a reference. One row answers for all lanes, so nothing is
// gathered.

#if defined(NCDSEQ_GZIP_WORD_LOOKUP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_WORD_LOOKUP_INL
#undef NCDSEQ_GZIP_WORD_LOOKUP_INL
#else
#define NCDSEQ_GZIP_WORD_LOOKUP_INL
#endif

#include "engines/ncd/gzip/match_counter-inl.hpp"
#include "engines/ncd/gzip/query_index.hpp"
#include "engines/ncd/gzip/reference_set.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

HWY_INLINE Bytes load(const std::uint8_t* row) { return hn::Load(Tag<std::uint8_t>(), row); }

/// For long texts, where some of the table's matches are too far back for zlib.
class WordLookup {
 public:
  HWY_INLINE void look_up(const WordTable words, const Reference& reference, std::size_t longest_query,
                          std::size_t start, std::size_t rows) {
    words_ = words;
    const Seed* seeds = reference.seeds + start;
    const OwnMatch* own_matches = reference.own_matches + start;
    const std::size_t greatest_gap = longest_query + start + rows;
    for (std::size_t row = 0; row < rows; ++row) {
      rows_[row] = words.of(seeds[row].word);
      // A match of three bytes that is too far back only matters where the reference has none of its own.
      if (greatest_gap < kMaxShortMatchDistance || (greatest_gap < kEdgeGap && own_matches[row].length >= kMinMatch))
        continue;
      keep_usable(seeds[row].word, start + row, spare_[row]);
      rows_[row] = spare_[row][0].values;
    }
  }

  [[nodiscard]] const std::uint8_t* const* rows() const { return rows_; }

 private:
  // Makes a word's rows without the matches that are too far back for zlib. If the word's nearest match has left the
  // window, a prefix's may not have.
  void keep_usable(unsigned word, std::size_t position, ByteRow (&usable)[3]) const {
    using Gaps = Numbers<std::uint16_t>;
    for (ByteRow& row : usable) row.fill(0);
    for (unsigned bases = kMinMatch; bases <= bases_in_word(word); ++bases) {
      const std::uint8_t* found = words_.of(word_prefix(word, bases));
      const Bytes highs = hn::ShiftRightSame(load(found + words_.highs_offset), words_.highs_shift);
      const Gaps gaps =
          Gaps::of(joined_half(highs, load(found), 0), joined_half(highs, load(found), 1)) + Gaps::each(position);
      const Gaps limit = Gaps::each((bases == kMinMatch ? kMaxShortMatchDistance : kEdgeGap) - 1);
      const Flags is_usable =
          hn::And((gaps - limit).is_zero(), (load(found + kLanes) & bytes(WordTable::kLengthMask)) == bytes(bases));
      for (std::size_t row = 0; row * kLanes < words_.word_bytes; ++row) {
        usable[row].store(hn::IfThenElse(is_usable, load(found + row * kLanes), usable[row].load()));
      }
    }
  }

  WordTable words_;
  const std::uint8_t* rows_[kStretch + 1];
  ByteRow spare_[kStretch + 1][3];
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
