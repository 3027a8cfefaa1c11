#include "engines/ncd/gzip/query_index.hpp"

#include <algorithm>
#include <new>
#include <numeric>

#include "engines/ncd/gzip/match_key.hpp"

namespace ncdseq::engines::gzip {
namespace {

constexpr int kEntryBits = 16;
constexpr int kWordLengthBits = std::bit_width(kMaxWordBases);

}  // namespace

void QueryIndex::build(std::span<const std::string_view> queries, unsigned word_bases) {
  // Pages that no table reaches are never touched.
  const std::size_t table_entries = word_count(kMaxWordBases) * lanes_;
  if (!rows_) rows_ = hwy::AllocateAligned<std::uint16_t>(2 * table_entries);
  if (!rows_) throw std::bad_alloc();
  copy_and_seed(queries, word_bases);
  fill_buckets(queries, word_bases);

  std::size_t longest = 0;
  for (const auto query : queries) longest = std::max(longest, query.size());
  const int gap_bits = std::max<int>(kGapBits<NarrowKey>, std::bit_width(longest));
  if (gap_bits + kWordLengthBits <= kEntryBits) {
    words_ = {rows_.get(), rows_.get(), gap_bits};
    fill_words(queries, word_bases, rows_.get(), 1U << gap_bits, (1U << gap_bits) - 1);
  } else {
    words_ = {rows_.get(), rows_.get() + table_entries, kEntryBits};
    fill_words(queries, word_bases, rows_.get(), 0, (1U << kEntryBits) - 1);
    fill_words(queries, word_bases, rows_.get() + table_entries, 1, 0);
  }
}

void QueryIndex::copy_and_seed(std::span<const std::string_view> queries, unsigned word_bases) {
  std::size_t positions = 0;
  for (const auto query : queries) positions += query.size() + 1;
  texts_.assign(positions + kOverread, '\0');
  seeds_.resize(positions);
  query_ends_.clear();
  std::size_t start = 0;
  for (const auto query : queries) {
    std::copy(query.begin(), query.end(), &texts_[start]);
    query_ends_.push_back(&texts_[start + query.size()]);
    find_seeds(query, word_bases, &seeds_[start]);
    // The first byte is no source, so no match reaches back from the second.
    seeds_[start] = {};
    if (!query.empty()) seeds_[start + 1].previous = kNoLetter;
    start += query.size() + 1;
  }
}

void QueryIndex::fill_words(std::span<const std::string_view> queries, unsigned word_bases, std::uint16_t* rows,
                            unsigned length_unit, unsigned gap_mask) const {
  std::fill_n(rows, word_count(kMinMatch - 1) * lanes_, 0);
  for (unsigned bases = kMinMatch; bases <= word_bases; ++bases) {
    // A word that a query lacks keeps the match of the word without its last base.
    const std::size_t shorter_entries = word_prefix(0, bases - 1) * lanes_;
    for (std::size_t last_base = 0; last_base < 4; ++last_base) {
      std::copy_n(rows + shorter_entries, shorter_entries, rows + (4 + last_base) * shorter_entries);
    }
    const Seed* seed = seeds_.data();
    for (std::size_t lane = 0; lane < queries.size(); ++lane, ++seed) {
      for (unsigned bytes_left = queries[lane].size(); bytes_left > 0; --bytes_left, ++seed) {
        if (seed->word >> 2 * bases == 0) continue;
        rows[word_prefix(seed->word, bases) * lanes_ + lane] = bases * length_unit | (~bytes_left & gap_mask);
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
  const Seed* seed = seeds_.data();
  for (std::size_t lane = 0; lane < queries.size(); ++lane, ++seed) {
    for (unsigned bytes_left = queries[lane].size(); bytes_left > 0; --bytes_left, ++seed) {
      if (seed->bucket == kNoBucket) continue;
      sources_[--bucket_starts_[seed->bucket]] = Source::pack(bytes_left, lane, seed->previous);
    }
  }
}

}  // namespace ncdseq::engines::gzip
