#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ncdseq/database/record_pool.hpp"

namespace ncdseq::database {

/// `count` consecutive references from one record span.
struct Pick {
  std::uint32_t record_span;
  std::uint32_t start;
  std::uint32_t length;
  std::uint32_t count;

  [[nodiscard]] Range span() const { return {start, start + std::uint64_t{length} * count}; }
};

struct Draw {
  Sampling sampling;        ///< With nothing left open.
  std::vector<Pick> picks;  ///< By record span, then by position.
};

std::uint64_t n50(const std::vector<Record>& records);
/// Whether `auto` sampling keeps records of this N50 whole: they are genes or the like, or not far longer than the
/// queries.
bool suits_whole_records(std::uint64_t n50, std::optional<std::uint64_t> median_query_length);

/// Settles what `asked` leaves open, and draws the references.
Draw draw_references(const RecordPool& pool, const Sampling& asked, std::optional<std::uint64_t> median_query_length);

/// Every consecutive piece of `length` bases, counted from each record's start, that holds only A, C, G and T.
std::vector<Pick> all_fragments(const RecordPool& pool, std::uint32_t length);

}  // namespace ncdseq::database
