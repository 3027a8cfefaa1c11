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
      has_means_(evidence_spec.means),
      has_nearest_(evidence_spec.nearest),
      output_count_(evidence_spec.outputs),
      outputs_(owners * output_count_) {}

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

CellSums& Evidence::sums_of(std::uint32_t cell) {
  if (cell >= sums_.size()) sums_.resize(cell + 1);
  CellSums& sums = sums_[cell];
  if (!sums.empty()) return sums;
  const std::size_t count = views_ * owners_;
  return sums = {std::vector<Mean>(has_means_ ? count : 0), std::vector<Nearest>(has_nearest_ ? count : 0)};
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
  const auto add = [&]<class Sum>(std::vector<Sum>& own, const std::vector<Sum>& added) {
    for (std::size_t view = 0; view < views_ && !own.empty(); ++view) {
      Sum* const row = &own[view * owners_];
      const Sum* next = &added[view * owners.size()];
      for (const std::uint32_t owner : owners) {
        if (owner != kNoOwner) row[owner].merge(*next);
        ++next;
      }
    }
  };
  for (std::size_t cell = 0; cell < tile.sums_.size(); ++cell) {
    if (tile.sums_[cell].empty()) continue;
    CellSums& own = sums_of(cell);
    add(own.means, tile.sums_[cell].means);
    add(own.nearest, tile.sums_[cell].nearest);
  }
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
  const std::size_t cell_bytes =
      (evidence_spec.means ? sizeof(Mean) : 0) + (evidence_spec.nearest ? sizeof(Nearest) : 0);
  return evidence_spec.views() * (evidence_spec.k * sizeof(Hit) + evidence_spec.cells.a_record.size() * cell_bytes) +
         evidence_spec.outputs * sizeof(double);
}

}  // namespace ncdseq::calls
