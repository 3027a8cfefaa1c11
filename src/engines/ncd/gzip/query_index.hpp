#pragma once

// Finds, for a position of any reference, its matches in a batch of queries, one query to a lane.

#include <hwy/aligned_allocator.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engines/ncd/gzip/seeds.hpp"

namespace ncdseq::engines::gzip {

/// A place in a query, in 32 bits: the bytes from there to the query's end, the query's place in a vector of bytes, and
/// a tag. In the index the tag is the symbol of the previous letter.
struct Source {
  static constexpr int kTagBits = 8;
  static constexpr int kSlotBits = 8;
  static constexpr int kTagMask = (1 << kTagBits) - 1;

  static constexpr std::int32_t pack(unsigned bytes_left, unsigned slot, unsigned tag) {
    return static_cast<std::int32_t>((bytes_left << kSlotBits | slot) << kTagBits | tag);
  }
};

/// Per word, each lane's best match of that word or a prefix of it. Its source is given by the bytes from there to the
/// query's end, which is the gap from a reference's first position. A word has a row of those numbers' low bytes, a row
/// of lengths, and a row of high bytes. Unless a query is long, the high bits lie above the lengths instead, so that a
/// word takes one cache line with AVX2. The highest bit is always clear.
struct WordTable {
  static constexpr int kLengthBits = std::bit_width(kMaxWordBases);
  static constexpr int kLengthMask = (1 << kLengthBits) - 1;

  const std::uint8_t* rows = nullptr;
  std::size_t word_bytes = 0;
  std::size_t highs_offset = 0;
  int highs_shift = 0;

  [[nodiscard]] const std::uint8_t* of(unsigned word) const { return rows + word * word_bytes; }
};

class QueryIndex {
 public:
  explicit QueryIndex(std::size_t lanes) : lanes_(lanes) {}

  /// Takes at most one modelled query for each lane.
  void build(std::span<const std::string_view> queries, unsigned word_bases);

  [[nodiscard]] const WordTable& words() const { return words_; }
  /// Bucket b holds `sources()[bucket_starts()[b]]` up to the next start. A vector may be loaded at any of them.
  [[nodiscard]] const std::uint32_t* bucket_starts() const { return bucket_starts_.data(); }
  [[nodiscard]] const std::int32_t* sources() const { return sources_.data(); }
  /// For each bucket, the `Seed::previous_bit` of the positions at which one of its sources may start a match.
  [[nodiscard]] const std::uint8_t* starts_after() const { return starts_after_.data(); }
  /// A copy of the queries. That of slot s ends at `(s + 1) * text_stride()`, before a byte that is in no reference.
  [[nodiscard]] const char* texts() const { return texts_.data(); }
  [[nodiscard]] std::size_t text_stride() const { return text_stride_; }

 private:
  /// The first half of the lanes has the even bytes.
  [[nodiscard]] std::size_t slot_of(std::size_t lane) const { return lane % (lanes_ / 2) * 2 + lane / (lanes_ / 2); }
  void copy_and_seed(std::span<const std::string_view> queries, unsigned word_bases);
  void fill_words(std::span<const std::string_view> queries, unsigned word_bases);
  void fill_buckets(std::span<const std::string_view> queries, unsigned word_bases);

  std::size_t lanes_;
  std::string texts_;
  std::size_t text_stride_ = 0;
  std::vector<Seed> seeds_;
  hwy::AlignedFreeUniquePtr<std::uint8_t[]> rows_;
  WordTable words_;
  std::vector<std::uint32_t> bucket_starts_;
  std::vector<std::int32_t> sources_;
  std::vector<std::uint8_t> starts_after_;
};

}  // namespace ncdseq::engines::gzip
