#include "ncdseq/calls/evidence.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace ncdseq::calls {
namespace {

// A sorted list is a heap too, and a short one is kept faster: its comparisons do not wait for each other.
constexpr std::size_t kLongestSortedHeap = 32;

}  // namespace

Evidence::Evidence(const EvidenceSpec& evidence_spec, std::size_t pieces, std::size_t owners)
    : k_(evidence_spec.k),
      views_(evidence_spec.views()),
      owners_(owners),
      hits_(pieces * views_ * k_),
      output_count_(evidence_spec.outputs),
      outputs_(owners * output_count_) {}

double Evidence::cutoff(std::size_t piece, Range views) const {
  if (k_ == 0) return std::numeric_limits<double>::infinity();
  double farthest = heap(piece, views.begin)[0].distance;
  for (std::size_t view = views.begin + 1; view < views.end; ++view)
    farthest = std::max(farthest, heap(piece, view)[0].distance);
  return farthest;
}

void Evidence::offer(std::size_t piece, std::size_t view, const Hit& hit) {
  Hit* heap = &hits_[(piece * views_ + view) * k_];
  if (!(hit < heap[0])) return;
  std::size_t hole = 0;
  if (k_ <= kLongestSortedHeap) {
    for (; hole + 1 < k_ && hit.distance < heap[hole + 1].distance; ++hole) heap[hole] = heap[hole + 1];
    for (; hole + 1 < k_ && hit < heap[hole + 1]; ++hole) heap[hole] = heap[hole + 1];
    heap[hole] = hit;
    return;
  }
  for (std::size_t child = 1; child < k_; child = 2 * hole + 1) {
    if (child + 1 < k_) child += heap[child] < heap[child + 1];
    if (!(hit < heap[child])) break;
    heap[hole] = heap[child];
    hole = child;
  }
  heap[hole] = hit;
}

std::span<Mean> Evidence::means_of(std::uint32_t cell) {
  if (cell >= means_.size()) means_.resize(cell + 1);
  means_[cell].resize(views_ * owners_);
  return means_[cell];
}

std::vector<bool> Evidence::settled_pieces(const EvidenceSpec& evidence_spec, std::size_t pieces) const {
  std::vector<bool> is_settled(pieces);
  if (!evidence_spec.hides_nothing(evidence_spec.views() - 1)) return is_settled;
  for (const Match& match : matches) {
    if (match.kind == Match::kExplains) is_settled[match.piece] = true;
  }
  return is_settled;
}

void Evidence::merge(const Evidence& tile, std::span<const std::uint32_t> pieces,
                     std::span<const std::uint32_t> owners) {
  for (std::size_t i = 0; i < pieces.size() && k_ > 0; ++i) {
    for (std::size_t view = 0; view < views_; ++view) {
      const std::span own(&hits_[(pieces[i] * views_ + view) * k_], k_);
      const auto added = tile.heap(i, view);
      if (std::ranges::none_of(own, &Hit::found)) {
        std::ranges::copy(added, own.begin());
        continue;
      }
      // The nearest are at the back, and shut others out.
      for (auto hit = added.rbegin(); hit != added.rend(); ++hit) offer(pieces[i], view, *hit);
    }
  }
  for (std::size_t cell = 0; cell < tile.means_.size(); ++cell) {
    if (tile.means_[cell].empty()) continue;
    const std::span<Mean> own = means_of(cell);
    const Mean* next = tile.means_[cell].data();
    for (std::size_t view = 0; view < views_; ++view) {
      for (const std::uint32_t owner : owners) {
        if (owner != kNoOwner) own[view * owners_ + owner].merge(*next);
        ++next;
      }
    }
  }
  const std::size_t earlier = matches.size();
  matches.insert(matches.end(), tile.matches.begin(), tile.matches.end());
  for (Match& match : std::span(matches).subspan(earlier)) match.piece = pieces[match.piece];
  for (std::size_t i = 0; i < owners.size() && output_count_ > 0; ++i) {
    if (owners[i] != kNoOwner)
      std::ranges::transform(outputs(owners[i]), tile.outputs(i), outputs(owners[i]).begin(), std::plus());
  }
}

void Evidence::merge(const Evidence& other) {
  const std::size_t pieces = k_ > 0 ? hits_.size() / (views_ * k_) : 0;
  std::vector<std::uint32_t> same(std::max(pieces, owners_));
  std::iota(same.begin(), same.end(), 0);
  merge(other, std::span(same).first(pieces), std::span(same).first(owners_));
}

std::size_t Evidence::bytes_per_piece(const EvidenceSpec& evidence_spec) {
  const std::size_t cell_bytes = evidence_spec.means ? sizeof(Mean) : 0;
  return evidence_spec.views() * (evidence_spec.k * sizeof(Hit) + evidence_spec.cells.a_record.size() * cell_bytes) +
         evidence_spec.outputs * sizeof(double);
}

}  // namespace ncdseq::calls
