#include "ncdseq/calls/collector.hpp"

#include <algorithm>
#include <cmath>

namespace ncdseq::calls {
namespace {

/// For each of the `count` columns of `distances`, a value that `k` of them do not exceed, and few more. An empty heap
/// would take in several times k hits, only to push most of them out again.
std::vector<double> kth_nearest_bounds(std::span<const double> distances, std::size_t count, std::size_t k) {
  const std::size_t rows = distances.size() / count;
  const std::size_t groups = 3 * k;
  std::vector<double> bounds(count, INFINITY);
  if (rows < groups) return bounds;
  std::vector<double> least(count * groups);
  std::vector<double> nearest(count);
  for (std::size_t group = 0; group < groups; ++group) {
    std::ranges::fill(nearest, INFINITY);
    for (std::size_t row = rows * group / groups; row < rows * (group + 1) / groups; ++row) {
      for (std::size_t i = 0; i < count; ++i) nearest[i] = std::min(nearest[i], distances[row * count + i]);
    }
    for (std::size_t i = 0; i < count; ++i) least[i * groups + group] = nearest[i];
  }
  for (std::size_t i = 0; i < count; ++i) {
    const auto own = std::span(least).subspan(i * groups, groups);
    std::ranges::nth_element(own, own.begin() + k - 1);
    bounds[i] = own[k - 1];
  }
  return bounds;
}

}  // namespace

Collector::Collector(const EvidenceSpec& evidence_spec, std::span<const database::Segment> segments,
                     std::span<const PieceText> pieces, Evidence& evidence)
    : evidence_spec_(evidence_spec), segments_(segments), pieces_(pieces), evidence_(evidence) {}

void Collector::add(Range pieces, Range references, const Scores& scores) {
  const std::size_t views = evidence_spec_.views() / (scores.forward.empty() ? 1 : 2);
  add_hits(pieces, references, {0, views}, scores.distances, scores.reversed);
  if (!scores.forward.empty()) add_hits(pieces, references, {views, 2 * views}, scores.forward, {});
  if (!evidence_spec_.cells.of_segment.empty()) add_sums(pieces, references, scores);
}

std::vector<double> Collector::cutoffs(Range pieces) const {
  std::vector<double> farthest(pieces.size(), INFINITY);
  if (!evidence_spec_.cells.of_segment.empty()) return farthest;
  for (std::size_t i = 0; i < pieces.size(); ++i) farthest[i] = cutoff(pieces.begin + i, {0, evidence_spec_.views()});
  return farthest;
}

double Collector::cutoff(std::size_t piece, Range views) const {
  return std::min(pieces_[piece].cutoff, evidence_.cutoff(piece, views));
}

void Collector::add_hits(Range pieces, Range references, Range views, std::span<const double> all_distances,
                         std::span<const std::uint8_t> reversed) {
  const std::size_t count = pieces.size();
  std::vector<std::uint32_t> near(count + 1);
  const bool starts_seeing_all =
      views.size() == 1 && evidence_spec_.view_keys[views.begin].empty() && std::isinf(cutoff(pieces.begin, views));
  std::vector<double> cutoffs =
      starts_seeing_all ? kth_nearest_bounds(all_distances.first(references.size() * count), count, evidence_spec_.k)
                        : std::vector<double>(count, INFINITY);
  const auto tighten = [&](std::size_t i) { cutoffs[i] = std::min(cutoffs[i], cutoff(pieces.begin + i, views)); };
  for (std::size_t i = 0; i < count; ++i) tighten(i);
  database::for_each_reference(segments_, references, [&](std::uint64_t reference, std::size_t segment) {
    const std::size_t row = (reference - references.begin) * count;
    const double* distances = &all_distances[row];
    std::size_t near_count = 0;
    for (std::size_t i = 0; i < count; ++i) {
      near[near_count] = i;
      near_count += distances[i] <= cutoffs[i];
    }
    if (near_count == 0) return;
    const std::uint64_t identity = segments_[segment].identity_of(reference);
    for (const std::size_t i : std::span(near).first(near_count)) {
      const std::size_t piece = pieces.begin + i;
      const Hit hit{distances[i], hash_pair(pieces_[piece].tie_seed, identity), reference,
                    !reversed.empty() && reversed[row + i] != 0};
      for (std::size_t view = views.begin; view < views.end; ++view) {
        if (evidence_spec_.sees(pieces_[piece], view, reference, segment, views.begin))
          evidence_.offer(piece, view, hit);
      }
      tighten(i);
    }
  });
}

void Collector::add_sums(Range pieces, Range references, const Scores& scores) {
  const std::size_t count = pieces.size();
  database::for_each_reference(segments_, references, [&](std::uint64_t reference, std::size_t segment) {
    const double* distances = &scores.distances[(reference - references.begin) * count];
    const std::span<Mean> means = evidence_.means_of(evidence_spec_.cells.of_segment[segment]);
    for (std::size_t view = 0; view < evidence_spec_.views(); ++view) {
      const bool sees_all = evidence_spec_.hides_nothing(view);
      Mean* const row = &means[view * evidence_.owners() + pieces.begin];
      for (std::size_t i = 0; i < count; ++i) {
        if (sees_all || evidence_spec_.sees(pieces_[pieces.begin + i], view, reference, segment))
          row[i].add(distances[i]);
      }
    }
  });
}

}  // namespace ncdseq::calls
