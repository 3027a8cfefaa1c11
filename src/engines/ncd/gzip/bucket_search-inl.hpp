// The matches of a reference in the queries that the word table lacks: longer ones, and those with other letters.
//
// They start in the position's bucket. A source with the same previous letter only continues an earlier match, which is
// carried on from there; dropping those keeps homologues fast. Each step is a flat loop over what the last one kept, so
// that little mispredicts and many loads are under way at once.

#if defined(NCDSEQ_GZIP_BUCKET_SEARCH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_BUCKET_SEARCH_INL
#undef NCDSEQ_GZIP_BUCKET_SEARCH_INL
#else
#define NCDSEQ_GZIP_BUCKET_SEARCH_INL
#endif

#include <algorithm>
#include <array>
#include <vector>

#include "engines/ncd/gzip/match_counter-inl.hpp"
#include "engines/ncd/gzip/query_index.hpp"
#include "engines/ncd/gzip/reference_set.hpp"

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

/// `Length` is for the matches' lengths.
template <class Length>
class BucketSearch {
 public:
  /// Where a match starts, a lane has the one that reaches farthest so far. Elsewhere its length is 0.
  Row<Length> lengths[kStretch + 1]{};
  ByteRow nearnesses[kStretch + 1];

  void start() {
    std::ranges::fill(farthest_, 0);
    long_matches_.clear();
  }

  /// Fills the rows of a stretch and one more, with which the next stretch starts. Gives up, returning false, on a
  /// match too long for `Length`.
  HWY_INLINE bool search(const QueryIndex& queries, const Reference& reference, std::size_t start, std::size_t rows) {
    const std::size_t first_row = start == 0 ? 0 : 1;
    if (first_row == 1) nearnesses[0] = nearnesses[kStretch];
    const Row<Length> first_lengths = lengths[kStretch];
    for (std::size_t i = 0; i < kept_; ++i) lengths[kept_rows_[i].row].fill(0);
    if (std::exchange(has_renewed_, false)) std::ranges::fill(lengths, Row<Length>{});
    lengths[0] = first_row == 1 ? first_lengths : Row<Length>{};
    keep_rows(queries, reference.seeds + start, first_row, rows + 1);
    collect(queries, reference, start);
    if (long_matches_.empty()) return true;
    if (kLongest != kMaxMatch) return false;
    renew_long_matches(start, rows + 1);
    return true;
  }

 private:
  using SourceTag = Tag<std::int32_t>;
  static constexpr std::size_t kSourcesAtOnce = hn::MaxLanes(SourceTag());
  using TextTag = hn::CappedTag<std::uint8_t, 32>;
  static constexpr unsigned kBytesAtOnce = hn::MaxLanes(TextTag());
  static constexpr std::size_t kCandidateLimit = 512;
  static constexpr std::size_t kRoom = kCandidateLimit + (kStretch + 3) * kSourcesAtOnce;
  static constexpr unsigned kLongest = std::min<unsigned>(kMaxMatch, Numbers<Length>::kMost);

  struct KeptRow {
    std::uint32_t first_source;
    std::uint32_t end_source;
    std::uint32_t row;
    std::uint32_t previous;
  };

  // A match that reaches deflate's limit ties with every other such match, so the nearest wins.
  struct LongMatch {
    std::size_t first;
    std::size_t last;
    std::uint8_t slot;
    std::uint8_t nearness;
  };

  // Notes the rows where a match may start, and their buckets. No store waits for a load to know its place.
  HWY_NOINLINE void keep_rows(const QueryIndex& queries, const Seed* seeds, std::size_t first, std::size_t end) {
    constexpr std::size_t kMaskRows = (kStretch + 3) / 3;
    const std::uint8_t* starts_after = queries.starts_after();
    const std::uint32_t* bucket_starts = queries.bucket_starts();
    const std::int32_t* sources = queries.sources();
    std::uint64_t masks[3]{};
    for (std::size_t part = 0; first + part * kMaskRows < end; ++part) {
      const Seed* const begin = seeds + first + part * kMaskRows;
      std::uint64_t mask = 0;
#pragma GCC unroll 4
      for (const Seed* seed = std::min(begin + kMaskRows, seeds + end); seed-- != begin;) {
        mask += mask + ((starts_after[seed->bucket] & seed->previous_bit) != 0 ? 1 : 0);
      }
      masks[part] = mask;
    }
    KeptRow* kept = kept_rows_;
    for (std::size_t part = 0; part < 3; ++part) {
      for (std::uint64_t rest = masks[part]; rest != 0; rest &= rest - 1) {
        const std::uint32_t row = first + part * kMaskRows + std::countr_zero(rest);
        const std::uint32_t* bucket = bucket_starts + seeds[row].bucket;
        *kept++ = {bucket[0], bucket[1], row, seeds[row].previous};
        hwy::Prefetch(sources + bucket[0]);
      }
    }
    kept_ = kept - kept_rows_;
  }

  HWY_NOINLINE void collect(const QueryIndex& queries, const Reference& reference, std::size_t start) {
    const SourceTag tag;
    const std::int32_t* sources = queries.sources();
    const auto tag_mask = hn::Set(tag, Source::kTagMask);
    std::size_t found = 0;
    for (const KeptRow& kept : std::span(kept_rows_, kept_)) {
      const auto previous = hn::Set(tag, kept.previous);
      const auto row = hn::Set(tag, kept.row);
      const auto take = [&](std::size_t next, unsigned in_bucket) HWY_ATTR {
        const auto some = hn::LoadU(tag, sources + next);
        const unsigned starts_here = in_bucket & ~bits_of(tag, (some & tag_mask) == previous);
        hn::StoreU(chosen_first(hn::AndNot(tag_mask, some) | row, starts_here), tag, candidates_ + found);
        found += hwy::PopCount(starts_here);
      };
      std::size_t next = kept.first_source;
      for (; kept.end_source - next > kSourcesAtOnce; next += kSourcesAtOnce) [[unlikely]] {
        take(next, (1U << kSourcesAtOnce) - 1);
        if (found >= kCandidateLimit) measure(queries, reference, start, std::exchange(found, 0));
      }
      take(next, (1U << (kept.end_source - next)) - 1);
    }
    measure(queries, reference, start, found);
  }

  // Turns candidates into what `measure` needs of them. A float's exponent and first bit are a distance code.
  HWY_INLINE void unpack(const QueryIndex& queries, std::size_t start, std::size_t found) {
    const SourceTag tag;
    const auto stride = hn::Set(tag, queries.text_stride());
    for (std::size_t i = 0; i < found; i += kSourcesAtOnce) {
      const auto source = hn::LoadU(tag, candidates_ + i);
      const auto row = source & hn::Set(tag, Source::kTagMask);
      const auto slot = hn::ShiftRight<Source::kTagBits>(source) & hn::Set(tag, (1 << Source::kSlotBits) - 1);
      const auto bytes_left = hn::ShiftRight<Source::kTagBits + Source::kSlotBits>(source);
      const auto gap = bytes_left + row + hn::Set(tag, start);
      const auto code = hn::ShiftRight<22>(hn::BitCast(tag, hn::ConvertTo(hn::RebindToFloat<SourceTag>(), gap))) -
                        hn::Set(tag, 2 * 127);
      const auto nearness = hn::Set(tag, 0xFF) - hn::Max(code, hn::Set(tag, 1));
      // A match from outside the window is compared with a query's end instead, and so comes out empty.
      const auto offset =
          (slot + hn::Set(tag, 1)) * stride - hn::IfThenElseZero(gap < hn::Set(tag, kEdgeGap), bytes_left);
      hn::StoreU(offset, tag, offsets_ + i);
      hn::StoreU(hn::ShiftLeft<8>(row + hn::Set(tag, start)) | nearness, tag, keys_ + i);
    }
  }

  // Of the next `kBytesAtOnce` of two texts. Their paddings differ.
  static HWY_INLINE unsigned common_bytes(const char* first, const char* second) {
    const auto same = hn::LoadU(TextTag(), reinterpret_cast<const std::uint8_t*>(first)) ==
                      hn::LoadU(TextTag(), reinterpret_cast<const std::uint8_t*>(second));
    return std::countr_zero(~bits_of(TextTag(), same));
  }

  HWY_NOINLINE void measure(const QueryIndex& queries, const Reference& reference, std::size_t start,
                            std::size_t found) {
    unpack(queries, start, found);
    const char* query_texts = queries.texts();
    const char* text = reference.padded_text + start;
    const auto* tags = reinterpret_cast<const std::uint8_t*>(candidates_);
    for (std::size_t i = 0; i < found; ++i) {
      const std::size_t row = tags[4 * i];
      const std::size_t slot = tags[4 * i + 1];
      const char* source = query_texts + static_cast<std::uint32_t>(offsets_[i]);
      std::uint32_t length = common_bytes(source, text + row);
      if (length == kBytesAtOnce) [[unlikely]] {
        for (unsigned more = kBytesAtOnce; more == kBytesAtOnce; length += more)
          more = common_bytes(source + length, text + row + length);
        if (length >= kLongest) note_long_match(start + row, length, slot, keys_[i]);
      }
      const std::uint32_t farthest = farthest_[slot] =
          std::max<std::uint32_t>(farthest_[slot], keys_[i] + (length << 8));
      nearnesses[row].values[slot] = farthest;
      lengths[row].in_slot(slot) = (farthest >> 8) - start - row;
    }
  }

  HWY_NOINLINE void note_long_match(std::size_t position, unsigned length, std::uint8_t slot, std::uint8_t nearness) {
    long_matches_.push_back({position, position + length - kLongest, slot, nearness});
  }

  void renew_long_matches(std::size_t start, std::size_t rows) {
    for (const LongMatch match : long_matches_) {
      for (std::size_t position = std::max(match.first, start); position < std::min(match.last + 1, start + rows);
           ++position) {
        Length& length = lengths[position - start].in_slot(match.slot);
        std::uint8_t& nearest = nearnesses[position - start].values[match.slot];
        nearest = length >= kLongest ? std::max(nearest, match.nearness) : match.nearness;
        length = kLongest;
      }
    }
    has_renewed_ = true;
    std::erase_if(long_matches_, [&](const LongMatch& match) { return match.last < start + rows; });
  }

  // Only these rows have lengths, unless long matches were renewed.
  KeptRow kept_rows_[kStretch + 1];
  std::size_t kept_ = 0;
  bool has_renewed_ = false;
  std::uint32_t farthest_[kLanes];  // of a slot's matches so far: its end, above its nearness
  std::vector<LongMatch> long_matches_;
  std::int32_t candidates_[kRoom]{};  // sources tagged with their rows
  std::int32_t offsets_[kRoom];       // in the queries' texts
  std::int32_t keys_[kRoom];          // their positions, above their nearnesses
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
