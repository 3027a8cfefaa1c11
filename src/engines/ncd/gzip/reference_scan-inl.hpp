// Counts the symbols of one reference behind each query of a batch, one query to a lane.
//
// A position's best match is the better of its match within the reference, which is known already, and its match in
// the query. Short matches come from the word table, and the others from the position's bucket. A source with the same
// previous letter only continues an earlier match, which the parser carries on; dropping those keeps homologues fast.
// The rest are collected first and measured in one flat loop, since a loop over each bucket would mispredict at nearly
// every position.

#if defined(NCDSEQ_GZIP_REFERENCE_SCAN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_REFERENCE_SCAN_INL
#undef NCDSEQ_GZIP_REFERENCE_SCAN_INL
#else
#define NCDSEQ_GZIP_REFERENCE_SCAN_INL
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "engines/ncd/gzip/lazy_parser-inl.hpp"
#include "engines/ncd/gzip/word_lookup-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

/// For each mask, the indices of its set bits.
template <std::size_t kBits>
constexpr auto selection_table() {
  std::array<std::array<std::int32_t, kBits>, 1U << kBits> table{};
  for (unsigned mask = 0; mask < table.size(); ++mask) {
    for (unsigned rest = mask, i = 0; rest != 0; rest &= rest - 1) table[mask][i++] = std::countr_zero(rest);
  }
  return table;
}

/// Moves the elements whose bits are set to the front. Highway's Compress does that, but where it is not one
/// instruction, version 1.0 builds its table anew on every call.
template <class V>
HWY_INLINE V chosen_first(V values, std::uint64_t bits) {
  const hn::DFromV<V> tag;
  if constexpr (HWY_TARGET == HWY_AVX3) {
    return hn::Compress(values, hn::LoadMaskBits(tag, reinterpret_cast<const std::uint8_t*>(&bits)));
  } else {
    static constexpr auto kSelections = selection_table<hn::MaxLanes(hn::DFromV<V>())>();
    return hn::TableLookupLanes(values, hn::SetTableIndices(tag, kSelections[bits].data()));
  }
}

template <class Key>
class ReferenceScan {
 public:
  /// Adds the symbols of the join and the reference. Gives up, returning false, on a match too long for the key.
  bool count(const QueryIndex& queries, const Reference& reference, std::size_t joined_bytes, SymbolCounts& counts) {
    const std::uint32_t letters = reference.profile.letters | 1U << kJoinSymbol;
    for (auto rest = letters; rest != 0; rest &= rest - 1) literals_[std::countr_zero(rest)].fill(0);
    capped_.clear();
    parser_.start(joined_bytes);
    const std::size_t all_rows = rows_to_parse(reference.text.size());
    for (std::size_t start = 0; start < all_rows; start += kStretch) {
      const std::size_t rows = std::min(kStretch, all_rows - start);
      look_up(queries.words(), reference, joined_bytes - reference.text.size(), start, rows);
      if (!search_buckets(queries, reference, start, rows)) return false;
      renew_capped_matches(start, rows);
      parser_.parse(keys_, rows, SharedLetters{reference.seeds + start, literals_}, counts);
    }
    for (auto rest = letters; rest != 0; rest &= rest - 1) {
      const unsigned symbol = std::countr_zero(rest);
      for (std::size_t half = 0; half < 2; ++half) counts.edit(symbol).add(literals_[symbol].low_shorts(half), half);
    }
    return true;
  }

  [[nodiscard]] LaneSet relied_on_short_search() const { return parser_.relied_on_short_search(); }

 private:
  using SourceTag = Tag<std::uint32_t>;
  static constexpr std::size_t kSourcesAtOnce = hn::MaxLanes(SourceTag());
  static constexpr std::size_t kCandidateLimit = 1024;

  struct SharedLetters {
    const Seed* seeds;
    Row<Key>* literals;

    HWY_INLINE void add(std::size_t row, std::size_t part, Mask<Key> is_literal) const {
      Row<Key>& count = literals[seeds[row].previous];
      count.store(count_where<Key>(is_literal, count.load(part)), part);
    }
  };

  // A match that runs on past deflate's limit. It ties with every other such match, so the nearest wins.
  struct CappedMatch {
    std::size_t first;
    std::size_t last;
    unsigned lane;
    Key key;
  };

  HWY_INLINE void look_up(const WordTable& words, const Reference& reference, std::size_t reference_offset,
                          std::size_t start, std::size_t rows) {
    if constexpr (sizeof(Key) == sizeof(WideKey)) {
      if (reference_offset + start + rows > kWindowBytes)
        return look_up_words_in_window(words, reference, start, rows, keys_);
    }
    look_up_words(words, reference, start, rows, keys_);
  }

  HWY_INLINE bool search_buckets(const QueryIndex& queries, const Reference& reference, std::size_t start,
                                 std::size_t rows) {
    const SourceTag tag;
    const std::uint32_t* bucket_starts = queries.bucket_starts();
    const std::uint32_t* sources = queries.sources();
    const Seed* seeds = reference.seeds + start;
    const auto tag_mask = hn::Set(tag, Source::kTagMask);
    std::size_t found = 0;
    auto row_tag = hn::Zero(tag);
    for (std::size_t row = 0; row < rows; ++row, row_tag += hn::Set(tag, 1)) {
      const Seed seed = seeds[row];
      const std::size_t end = bucket_starts[seed.bucket + 1];
      for (std::size_t next = bucket_starts[seed.bucket];;) {
        const auto some = hn::LoadU(tag, sources + next);
        const unsigned in_bucket = (1U << std::min(end - next, kSourcesAtOnce)) - 1;
        const unsigned starts_here = in_bucket & ~bits_of(tag, (some & tag_mask) == hn::Set(tag, seed.previous));
        hn::StoreU(chosen_first(hn::AndNot(tag_mask, some) | row_tag, starts_here), tag, candidates_ + found);
        found += hwy::PopCount(starts_here);
        next += kSourcesAtOnce;
        if (next >= end) [[likely]]
          break;
        if (found >= kCandidateLimit && !measure(queries, reference, start, std::exchange(found, 0))) return false;
      }
    }
    return measure(queries, reference, start, found);
  }

  // The bytes that two texts have in common. Their paddings differ.
  static HWY_INLINE unsigned common_bytes(const char* first, const char* second) {
    const hn::CappedTag<std::uint8_t, 32> tag;
    for (unsigned length = 0;; length += hn::Lanes(tag)) {
      const auto differs = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(first + length)) !=
                           hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(second + length));
      if (!hn::AllFalse(tag, differs)) [[likely]]
        return length + hn::FindKnownFirstTrue(tag, differs);
    }
  }

  bool measure(const QueryIndex& queries, const Reference& reference, std::size_t start, std::size_t found) {
    const char* const* query_ends = queries.query_ends();
    const char* text = reference.padded_text + start;
    for (std::size_t i = 0; i < found; ++i) {
      const unsigned row = Source::tag(candidates_[i]);
      const unsigned lane = Source::lane(candidates_[i]);
      const unsigned bytes_left = Source::bytes_left(candidates_[i]);
      const unsigned length = common_bytes(query_ends[lane] - bytes_left, text + row);
      const unsigned gap = bytes_left + start + row;
      if (sizeof(Key) == sizeof(WideKey) && gap >= kEdgeGap) continue;
      if (length <= kLongestMatch<Key>) [[likely]] {
        offer(row, lane, match_key<Key>(length, gap));
      } else if constexpr (kLongestMatch<Key> == kMaxMatch) {
        capped_.push_back({start + row, start + row + length - kMaxMatch, lane, match_key<Key>(kMaxMatch, gap)});
      } else {
        return false;
      }
    }
    return true;
  }

  void renew_capped_matches(std::size_t start, std::size_t rows) {
    std::size_t kept = 0;
    for (const CappedMatch match : capped_) {
      const std::size_t end = std::min(match.last + 1, start + rows);
      for (std::size_t position = std::max(match.first, start); position < end; ++position) {
        offer(position - start, match.lane, match.key);
      }
      if (match.last >= end) capped_[kept++] = match;
    }
    capped_.resize(kept);
  }

  HWY_INLINE void offer(std::size_t row, unsigned lane, Key key) {
    Key& best = keys_[row][lane];
    best = std::max(best, key);
  }

  Row<Key> keys_[kStretch];
  Row<Key> literals_[kLetterSlots]{};
  LazyParser<Key> parser_;
  std::uint32_t candidates_[kCandidateLimit + (kStretch + 1) * kSourcesAtOnce];  // sources tagged with their rows
  std::vector<CappedMatch> capped_;
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
