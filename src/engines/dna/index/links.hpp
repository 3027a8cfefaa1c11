#pragma once

// What a genus repeats is indexed once. A link says that a later genome, the follower, holds a near copy of a stretch
// of an earlier one, the leader. The follower then lacks the seeds that it shares, and a hit in the leader leads to it.

#include <algorithm>
#include <span>
#include <vector>

#include "engines/dna/places.hpp"
#include "ncdseq/support/bytes.hpp"

namespace ncdseq::engines::dna {

/// Without gaps.
struct Link {
  std::uint64_t leader;  ///< Its first base.
  Place follower;        ///< What lines up with that.
  std::uint64_t length;
};

/// A shard's links, in place, by the span of the packed bases that their leader lies in.
class Links {
 public:
  explicit Links(std::string_view bytes);
  static Bytes pack(std::span<const Link> links);
  /// At most.
  static std::uint64_t packed_bytes(std::uint64_t stored_links, std::uint64_t end_position);
  /// How many a link is stored as.
  static std::uint64_t stored_count(const Link& link) {
    return (link.leader + link.length - 1) / kSpanBases - link.leader / kSpanBases + 1;
  }

  void prefetch_span(Place place) const { prefetch(&starts_[span_of(place)]); }
  void prefetch_links(Place place) const { prefetch(links_ + starts_[span_of(place)]); }

  /// Calls `visit` with the same place in each follower.
  template <class Visit>
  void for_each_follower(Place place, Visit visit) const {
    const std::uint32_t* const start = &starts_[span_of(place)];
    for (const Stored& link : std::span(links_ + start[0], links_ + start[1])) {
      const auto offset = static_cast<std::uint32_t>(place.point() % kSpanBases - link.begin);
      if (offset >= link.length) continue;
      const Place same = Place(link.follower).after(offset);
      visit(Place(same.point(), same.is_reversed() != place.is_reversed()));
    }
  }

 private:
  static constexpr std::uint64_t kSpanBases = 1024;
  struct Stored {
    std::uint64_t follower : 43;
    std::uint64_t begin : 10;
    std::uint64_t length : 11;
  };
  /// The last span is empty, and stands for all beyond it.
  [[nodiscard]] std::uint64_t span_of(Place place) const {
    return std::min<std::uint64_t>(place.point() / kSpanBases, starts_.size() - 2);
  }

  const Stored* links_;
  std::span<const std::uint32_t> starts_;
};

}  // namespace ncdseq::engines::dna
