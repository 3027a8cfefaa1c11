#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "ncdseq/support/hash.hpp"
#include "ncdseq/support/range.hpp"

namespace ncdseq::database {

/// One row of the manifest: `count` consecutive references of `length` bases, cut from a record at `start`.
/// Where a reference is a whole genome, its records' segments share one `first_reference`.
struct Segment {
  std::uint64_t first_reference;
  std::uint64_t first_base;  ///< Among the packed bases.
  std::uint64_t identity;    ///< A hash of the record's genome, id and bases: the same in any database.
  std::uint32_t record;
  std::uint32_t start;
  std::uint32_t length;
  std::uint32_t count;

  [[nodiscard]] std::uint64_t start_of(std::uint64_t reference) const {
    return start + (reference - first_reference) * length;
  }
  [[nodiscard]] std::uint64_t identity_of(std::uint64_t reference) const {
    return hash_pair(identity, start_of(reference));
  }
  [[nodiscard]] Range bases_of(std::uint64_t reference) const {
    const std::uint64_t first = first_base + (reference - first_reference) * length;
    return {first, first + length};
  }
};

inline std::uint64_t count_references(std::span<const Segment> segments) {
  return segments.empty() ? 0 : segments.back().first_reference + segments.back().count;
}

/// The length of each reference, where they are whole records or genomes.
inline std::vector<std::uint64_t> whole_lengths(std::span<const Segment> segments) {
  std::vector<std::uint64_t> lengths(count_references(segments));
  for (const Segment& segment : segments) lengths[segment.first_reference] += segment.length;
  return lengths;
}

/// The place of the last segment that holds `reference`.
inline std::size_t find_segment(std::span<const Segment> segments, std::uint64_t reference) {
  const auto reached = [&](const Segment& segment) { return segment.first_reference <= reference; };
  return std::partition_point(segments.begin(), segments.end(), reached) - segments.begin() - 1;
}

/// Calls `visit(reference, segment place)` for each of `references`, in order.
template <class Visit>
void for_each_reference(std::span<const Segment> segments, Range references, Visit visit) {
  std::size_t place = references.empty() ? 0 : find_segment(segments, references.begin);
  for (std::uint64_t reference = references.begin; reference < references.end; ++reference) {
    while (place + 1 < segments.size() && segments[place + 1].first_reference <= reference) ++place;
    visit(reference, place);
  }
}

}  // namespace ncdseq::database
