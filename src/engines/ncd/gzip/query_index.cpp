#include "engines/ncd/gzip/query_index.hpp"

#include <algorithm>
#include <new>
#include <numeric>

#include "engines/ncd/gzip/match_key.hpp"

namespace ncdseq::engines::gzip {

void QueryIndex::build(std::span<const std::string_view> queries, unsigned word_bases) {
  // Pages that no table reaches are never touched.
  if (!rows_) rows_ = hwy::AllocateAligned<std::uint8_t>(3 * word_count(kMaxWordBases) * lanes_);
  if (!rows_) throw std::bad_alloc();
  const bool leave_room =
      std::ranges::all_of(queries, [](auto query) { return query.size() < 0x8000 >> WordTable::kLengthBits; });
  words_ = leave_room ? WordTable{rows_.get(), 2 * lanes_, lanes_, WordTable::kLengthBits}
                      : WordTable{rows_.get(), 3 * lanes_, 2 * lanes_, 0};
  copy_and_seed(queries, word_bases);
  fill_words(queries, word_bases);
  fill_buckets(queries, word_bases);
}

void QueryIndex::copy_and_seed(std::span<const std::string_view> queries, unsigned word_bases) {
  std::size_t positions = 0;
  text_stride_ = 0;
  for (const auto query : queries) {
    positions += query.size() + 1;
    // An odd number of cache lines spreads homologues over the cache's sets.
    text_stride_ = std::max(text_stride_, ((query.size() / 64 + 1) | 1) * 64);
  }
  texts_.assign(lanes_ * text_stride_ + kOverread, '\0');
  seeds_.resize(positions);
  std::size_t start = 0;
  for (std::size_t lane = 0; lane < queries.size(); ++lane) {
    const std::string_view query = queries[lane];
    std::ranges::copy(query, &texts_[(slot_of(lane) + 1) * text_stride_ - query.size()]);
    find_seeds(query, word_bases, &seeds_[start]);
    // The first byte is no source, so no match reaches back from the second.
    seeds_[start] = {};
    if (!query.empty()) seeds_[start + 1].follow(kNoLetter);
    start += query.size() + 1;
  }
}

void QueryIndex::fill_words(std::span<const std::string_view> queries, unsigned word_bases) {
  std::uint8_t* const rows = rows_.get();
  const std::size_t lanes = lanes_;
  const WordTable words = words_;
  std::fill_n(rows, word_count(kMinMatch - 1) * words.word_bytes, 0);
  for (unsigned bases = kMinMatch; bases <= word_bases; ++bases) {
    // A word that a query lacks keeps the match of the word without its last base.
    const std::size_t shorter_bytes = word_prefix(0, bases - 1) * words.word_bytes;
    for (std::size_t last_base = 0; last_base < 4; ++last_base) {
      std::copy_n(rows + shorter_bytes, shorter_bytes, rows + (4 + last_base) * shorter_bytes);
    }
    const Seed* seed = seeds_.data();
    for (std::size_t lane = 0; lane < queries.size(); ++lane, ++seed) {
      std::uint8_t* const column = rows + slot_of(lane);
      for (unsigned bytes_left = queries[lane].size(); bytes_left > 0; --bytes_left, ++seed) {
        if (seed->word >> 2 * bases == 0) continue;
        std::uint8_t* entry = column + word_prefix(seed->word, bases) * words.word_bytes;
        entry[0] = bytes_left;
        if (words.highs_shift == 0) entry[words.highs_offset] = bytes_left >> 8;
        entry[lanes] = bases | (words.highs_shift == 0 ? 0 : bytes_left >> 8 << WordTable::kLengthBits);
      }
    }
  }
}

void QueryIndex::fill_buckets(std::span<const std::string_view> queries, unsigned word_bases) {
  bucket_starts_.assign(bucket_count(word_bases) + 1, 0);
  for (const Seed& seed : seeds_) ++bucket_starts_[seed.bucket];
  bucket_starts_[kNoBucket] = 0;
  std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
  sources_.resize(bucket_starts_.back() + kOverread);
  starts_after_.assign(bucket_count(word_bases), 0);
  std::uint32_t* const starts = bucket_starts_.data();
  std::int32_t* const sources = sources_.data();
  std::uint8_t* const starts_after = starts_after_.data();
  const Seed* next = seeds_.data();
  for (std::size_t lane = 0; lane < queries.size(); ++lane, ++next) {
    const std::size_t slot = slot_of(lane);
    for (unsigned bytes_left = queries[lane].size(); bytes_left > 0; --bytes_left) {
      const Seed seed = *next++;
      if (seed.bucket == kNoBucket) continue;
      sources[--starts[seed.bucket]] = Source::pack(bytes_left, slot, seed.previous);
      starts_after[seed.bucket] |= ~seed.previous_bit | Seed::kOtherLetterBit;
    }
  }
}

}  // namespace ncdseq::engines::gzip
