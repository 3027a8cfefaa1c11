#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <tuple>
#include <vector>

#include "ncdseq/calls/grouping.hpp"
#include "ncdseq/calls/tally.hpp"
#include "ncdseq/support/bytes.hpp"

namespace ncdseq::calls {

struct Hit {
  double distance = std::numeric_limits<double>::infinity();  ///< Infinite in an unfilled place.
  std::uint64_t tie = 0;  ///< A hash of the query's bases and the reference's identity.
  std::uint64_t reference : 63 = 0;
  std::uint64_t reversed : 1 = 0;

  [[nodiscard]] bool found() const { return distance < std::numeric_limits<double>::infinity(); }
  /// Nearer. Distances tie too often for a branch to be predicted.
  bool operator<(const Hit& other) const {
    const bool wins_tie = tie != other.tie ? tie < other.tie : reference < other.reference;
    return (distance < other.distance) | ((distance <= other.distance) & wins_tie);
  }
};

/// What to keep of the distances. One pass over the grid can serve several views, each of which hides some references:
/// nested samples, folds and held-out taxa are views.
struct EvidenceSpec {
  std::uint32_t k = 1;
  /// For each view, a key per segment; a piece does not see the segments with its own key. No keys hide nothing.
  std::vector<std::vector<std::uint32_t>> view_keys{{}};
  Cells cells{};  ///< That distances are summed in; none where no rule needs sums.
  bool means = false;
  bool nearest = false;
  std::size_t outputs = 0;  ///< How many further numbers each query has: a network's, or the hosts' distances.

  /// A segment with this key is hidden from every piece.
  static constexpr std::uint32_t kHiddenFromAll = UINT32_MAX;

  [[nodiscard]] std::size_t views() const { return view_keys.size(); }
};

/// For each piece of a query and each view, a heap of the nearest references; for each owner of pieces, sums by cell.
class Evidence {
 public:
  static constexpr std::uint32_t kNoOwner = UINT32_MAX;

  Evidence() = default;
  Evidence(const EvidenceSpec& evidence_spec, std::size_t pieces, std::size_t owners);

  /// The farthest hit comes first.
  [[nodiscard]] std::span<const Hit> heap(std::size_t piece, std::size_t view) const {
    return {&hits_[(piece * views_ + view) * k_], k_};
  }
  /// Keeps `hit` if it is nearer than the heap's farthest.
  void offer(std::size_t piece, std::size_t view, const Hit& hit);

  /// Adds the cell if it is new.
  CellSums& sums_of(std::uint32_t cell);
  /// By cell. Those that no reference has reached are empty.
  [[nodiscard]] std::span<const CellSums> sums() const { return sums_; }
  [[nodiscard]] std::size_t owners() const { return owners_; }

  /// An owner's sums of the further numbers.
  [[nodiscard]] std::span<double> outputs(std::size_t owner) {
    return std::span(outputs_).subspan(owner * output_count_, output_count_);
  }
  [[nodiscard]] std::span<const double> outputs(std::size_t owner) const {
    return std::span(outputs_).subspan(owner * output_count_, output_count_);
  }

  /// Adds a tile's evidence, whose piece i is `pieces[i]` here and whose owner i is `owners[i]`.
  void merge(const Evidence& tile, std::span<const std::uint32_t> pieces, std::span<const std::uint32_t> owners);
  /// Adds other evidence for the same pieces and owners.
  void merge(const Evidence& other);

  static std::size_t bytes_per_piece(const EvidenceSpec& evidence_spec);

 private:
  std::size_t k_ = 0;
  std::size_t views_ = 0;
  std::size_t owners_ = 0;
  std::vector<Hit> hits_;
  bool has_means_ = false;
  bool has_nearest_ = false;
  std::vector<CellSums> sums_;
  std::size_t output_count_ = 0;
  std::vector<double> outputs_;

 public:
  NCDSEQ_FIELDS(k_, views_, owners_, hits_, has_means_, has_nearest_, sums_, output_count_, outputs_)
};

}  // namespace ncdseq::calls
