// The keys of a stretch of a reference, from its own matches and the queries' word table. One row of the table answers
// for all lanes, so nothing is gathered.

#if defined(NCDSEQ_GZIP_WORD_LOOKUP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_WORD_LOOKUP_INL
#undef NCDSEQ_GZIP_WORD_LOOKUP_INL
#else
#define NCDSEQ_GZIP_WORD_LOOKUP_INL
#endif

#include "engines/ncd/gzip/lanes-inl.hpp"
#include "engines/ncd/gzip/query_index.hpp"
#include "engines/ncd/gzip/reference_set.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

/// The two halves of wide keys.
struct WordMatches {
  Shorts lengths;
  Shorts complemented_gaps;
};

HWY_INLINE Vec<std::uint16_t> load_entries(const std::uint16_t* table, unsigned word, std::size_t half) {
  return hn::Load(Tag<std::uint16_t>(), table + word * kLanes + half * ShortRow::kPartLanes);
}

HWY_INLINE WordMatches word_matches(const WordTable& words, unsigned word, Shorts position, std::size_t half) {
  return {as<std::int16_t>(hn::ShiftRightSame(load_entries(words.lengths, word, half), words.gap_bits % 16)),
          (as<std::int16_t>(load_entries(words.gaps, word, half)) | shorts(-(1 << words.gap_bits))) - position};
}

template <class Key>
HWY_INLINE void look_up_words(const WordTable words, const Reference& reference, std::size_t start, std::size_t rows,
                              Row<Key>* keys) {
  const Seed* seeds = reference.seeds + start;
  const WideKey* own_matches = reference.own_matches + start;
  Shorts position = shorts(start);
  for (std::size_t row = 0; row < rows; ++row, position += shorts(1)) {
    const WideKey own = own_matches[row];
    const auto own_key = all<Key>(sizeof(Key) == 2 ? match_key<Key>(match_length(own), ~own) : own);
    const unsigned word = seeds[row].word;
    Row<Key> found;
    for (std::size_t half = 0; half < 2; ++half) {
      if constexpr (sizeof(Key) == 2) {
        found.store(as<Key>(load_entries(words.gaps, word, half)) - position, half);
      } else {
        const WordMatches matches = word_matches(words, word, position, half);
        found.store_halves(matches.lengths, matches.complemented_gaps, half);
      }
    }
    for (std::size_t part = 0; part < Row<Key>::kParts; ++part)
      keys[row].store(hn::Max(found.load(part), own_key), part);
  }
}

/// For where the start of a query has left zlib's window. If a word's nearest match has left too, a prefix's may not.
inline void look_up_words_in_window(const WordTable words, const Reference& reference, std::size_t start,
                                    std::size_t rows, Row<WideKey>* keys) {
  for (std::size_t row = 0; row < rows; ++row) {
    keys[row].fill(reference.own_matches[start + row]);
    const unsigned word = reference.seeds[start + row].word;
    for (unsigned bases = kMinMatch; bases <= bases_in_word(word); ++bases) {
      Row<WideKey> found;
      for (std::size_t half = 0; half < 2; ++half) {
        const WordMatches matches = word_matches(words, word_prefix(word, bases), shorts(start + row), half);
        const auto in_window = as<std::uint16_t>(matches.complemented_gaps) > all<std::uint16_t>(~kEdgeGap);
        const Shorts lengths = hn::IfThenElseZero(hn::RebindMask(Tag<std::int16_t>(), in_window), matches.lengths);
        found.store_halves(lengths, matches.complemented_gaps, half);
      }
      for (std::size_t part = 0; part < Row<WideKey>::kParts; ++part) {
        keys[row].store(hn::Max(found.load(part), keys[row].load(part)), part);
      }
    }
  }
}

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
