#pragma once

// The sparse evidence of the `dna` compressor: the few references that a query copies from, and a distance for each
// clade.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "ncdseq/calls/hosts.hpp"
#include "ncdseq/support/range.hpp"

namespace ncdseq::calls {

/// How a query resembles a reference that it copies from.
struct Likeness {
  float copied = 0;   ///< The share of its bits that copies save.
  float aligned = 0;  ///< The share of its bases in copies of bases. The rest are for each such base.
  float substitutions = 0;
  float gaps = 0;
  float phased = 0;  ///< The substitutions that keep to one place in the codon, as evolution's do and errors do not.
};

/// What one round of the search found that a piece copies from a reference.
struct Match {
  /// Where any match explains a piece, the near round's stand. Otherwise the distant round's do, which include them.
  /// Means and matrices have a search of their own, which leaves no reference out.
  enum Kind : std::uint16_t { kNear, kExplains, kDistant, kExhaustive };

  std::uint32_t piece = 0;
  std::uint32_t reference = 0;
  Kind kind = kNear;
  std::uint16_t reversed = 0;
  float explained = 0;  ///< The share of its bases with so near a copy that nothing else about the reference matters.
  Likeness likeness;
  std::int64_t position = 0;  ///< Of its copies of bases, among the packed bases.
};

/// The distances of some consecutive queries, in each view.
class Nearness {
 public:
  struct Copied {
    std::uint32_t reference;
    float distance;
    float context_distance;  ///< Without its copies.
    Likeness likeness;
    std::int64_t position;
  };
  struct Entry {
    bool is_explained = false;  ///< By a near copy. Nothing farther was then looked for, and it has no clades.
    Range copied;
    Range clades;
    std::array<float, kHosts.size()> host_distances{};
  };

  void start(Range queries, std::size_t views) {
    first_query_ = queries.begin;
    views_ = views;
    entries_.assign(queries.size() * views, {});
    copied.clear();
  }
  [[nodiscard]] Entry& entry_of(std::size_t query, std::size_t view) { return entries_[place_of(query, view)]; }
  [[nodiscard]] const Entry& entry_of(std::size_t query, std::size_t view) const {
    return entries_[place_of(query, view)];
  }
  /// False too under an engine that gives no nearness.
  [[nodiscard]] bool is_explained(std::size_t query, std::size_t view) const {
    return views_ > 0 && entry_of(query, view).is_explained;
  }
  [[nodiscard]] std::span<const Copied> copied_of(const Entry& entry) const {
    return std::span(copied).subspan(entry.copied.begin, entry.copied.size());
  }
  /// Infinite where the view hides the representative.
  [[nodiscard]] std::span<const float> clades_of(const Entry& entry) const {
    return std::span(clade_distances).subspan(entry.clades.begin, entry.clades.size());
  }

  std::vector<Copied> copied;
  std::vector<float> clade_distances;

 private:
  [[nodiscard]] std::size_t place_of(std::size_t query, std::size_t view) const {
    return (query - first_query_) * views_ + view;
  }

  std::size_t first_query_ = 0;
  std::size_t views_ = 0;
  std::vector<Entry> entries_;
};

/// A finite value that `count` of the finite `distances` do not exceed, or all of them, and few more.
float bound_on_nearest(std::span<const float> distances, std::size_t count);

/// Calls `visit(place)` for the `count` least of the finite `distances`, and for a few more, in the order of their
/// places.
template <class Visit>
void for_each_near(std::span<const float> distances, std::size_t count, Visit visit) {
  constexpr std::size_t kRun = 256;
  const float bound = bound_on_nearest(distances, count);
  std::array<std::uint32_t, kRun> near;
  for (std::size_t first = 0; first < distances.size(); first += kRun) {
    std::size_t found = 0;
    for (std::uint32_t place = first; place < std::min(distances.size(), first + kRun); ++place) {
      near[found] = place;
      found += distances[place] <= bound ? 1 : 0;
    }
    for (const std::uint32_t place : std::span(near).first(found)) visit(place);
  }
}

}  // namespace ncdseq::calls
