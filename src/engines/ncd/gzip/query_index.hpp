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

/// A place in a query, in 32 bits: the bytes from there to the query's end, the lane, and a tag. In the index the tag
/// is the symbol of the previous letter.
struct Source {
  static constexpr unsigned kTagBits = 11;
  static constexpr unsigned kLaneBits = 6;
  static constexpr std::uint32_t kTagMask = (1U << kTagBits) - 1;

  static constexpr std::uint32_t pack(unsigned bytes_left, unsigned lane, unsigned tag) {
    return (bytes_left << kLaneBits | lane) << kTagBits | tag;
  }
  static constexpr unsigned bytes_left(std::uint32_t source) { return source >> (kLaneBits + kTagBits); }
  static constexpr unsigned lane(std::uint32_t source) { return (source >> kTagBits) % (1U << kLaneBits); }
  static constexpr unsigned tag(std::uint32_t source) { return source & kTagMask; }
};

/// Per word, a row with each lane's best match of that word or a prefix of it. An entry is the match's key at the
/// reference's first position, with `gap_bits` for the gap. When the gap takes all 16 bits the lengths have rows of
/// their own; otherwise both pointers are the same.
struct WordTable {
  const std::uint16_t* gaps = nullptr;
  const std::uint16_t* lengths = nullptr;
  int gap_bits = 0;
};

class QueryIndex {
 public:
  explicit QueryIndex(std::size_t lanes) : lanes_(lanes) {}

  /// Takes at most one modelled query for each lane.
  void build(std::span<const std::string_view> queries, unsigned word_bases);

  [[nodiscard]] const WordTable& words() const { return words_; }
  /// Bucket b holds `sources()[bucket_starts()[b]]` up to the next start. A vector may be loaded at any of them.
  [[nodiscard]] const std::uint32_t* bucket_starts() const { return bucket_starts_.data(); }
  [[nodiscard]] const std::uint32_t* sources() const { return sources_.data(); }
  /// Each lane's end in a copy of the queries, where a byte follows that is in no reference.
  [[nodiscard]] const char* const* query_ends() const { return query_ends_.data(); }

 private:
  void copy_and_seed(std::span<const std::string_view> queries, unsigned word_bases);
  void fill_words(std::span<const std::string_view> queries, unsigned word_bases, std::uint16_t* rows,
                  unsigned length_unit, unsigned gap_mask) const;
  void fill_buckets(std::span<const std::string_view> queries, unsigned word_bases);

  std::size_t lanes_;
  std::string texts_;
  std::vector<const char*> query_ends_;
  std::vector<Seed> seeds_;
  hwy::AlignedFreeUniquePtr<std::uint16_t[]> rows_;
  WordTable words_;
  std::vector<std::uint32_t> bucket_starts_;
  std::vector<std::uint32_t> sources_;
};

}  // namespace ncdseq::engines::gzip
