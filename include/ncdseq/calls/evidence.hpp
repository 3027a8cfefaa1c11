#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <tuple>
#include <vector>

#include "ncdseq/calls/grouping.hpp"
#include "ncdseq/calls/mean.hpp"
#include "ncdseq/calls/nearness.hpp"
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

/// A row of a tile: a piece of a query, with what decides its ties and what it must not see.
struct PieceText {
  std::string_view bases;
  std::string_view second_mate{};  ///< Where the piece is both mates.
  bool is_reversed = false;        ///< The piece is the reverse complement of `bases`.
  std::uint32_t weight = 1;
  std::uint64_t tie_seed = 0;
  Range hidden{};
  std::span<const std::uint32_t> view_keys{};  ///< None means 0 in each view.
  /// Earlier tiles have filled its heaps with hits that are no farther.
  double cutoff = std::numeric_limits<double>::infinity();
  bool is_settled = false;  ///< See `Evidence::settled_pieces`.
};

/// What to keep of the distances. One pass over the grid can serve several views, each of which hides some references:
/// nested samples, folds and held-out taxa are views.
struct EvidenceSpec {
  std::uint32_t k = 1;
  /// For each view, a key per segment; a piece does not see the segments with its own key. No keys hide nothing.
  std::vector<std::vector<std::uint32_t>> view_keys{{}};
  Cells cells{};  ///< That distances are summed in; none where no rule needs sums.
  bool means = false;
  bool every_reference = false;  ///< The heaps must hold every distance, as for a matrix.
  std::size_t outputs = 0;       ///< How many further numbers each query has: a network's.

  /// A segment with this key is hidden from every piece.
  static constexpr std::uint32_t kHiddenFromAll = UINT32_MAX;

  [[nodiscard]] std::size_t views() const { return view_keys.size(); }
  [[nodiscard]] bool hides_nothing(std::size_t view) const { return view == 0 && view_keys[0].empty(); }
  /// Only `first_view` sees the references that the piece hides.
  [[nodiscard]] bool sees(const PieceText& piece, std::size_t view, std::uint64_t reference, std::size_t segment,
                          std::size_t first_view = 0) const {
    if (view > first_view && piece.hidden.contains(reference)) return false;
    const auto& keys = view_keys[view];
    if (keys.empty()) return true;
    return keys[segment] != (piece.view_keys.empty() ? 0 : piece.view_keys[view]) && keys[segment] != kHiddenFromAll;
  }
};

/// For each piece of a query and each view, a heap of the nearest references; for each owner of pieces, means by cell.
class Evidence {
 public:
  static constexpr std::uint32_t kNoOwner = UINT32_MAX;

  Evidence() = default;
  Evidence(const EvidenceSpec& evidence_spec, std::size_t pieces, std::size_t owners);

  /// The farthest hit comes first.
  [[nodiscard]] std::span<const Hit> heap(std::size_t piece, std::size_t view) const {
    return {&hits_[(piece * views_ + view) * k_], k_};
  }
  /// None of these views of the piece takes a hit that is farther.
  [[nodiscard]] double cutoff(std::size_t piece, Range views) const;
  /// Keeps `hit` if it is nearer than the heap's farthest.
  void offer(std::size_t piece, std::size_t view, const Hit& hit);

  /// A cell's, at `[view * owners + owner]`. It adds the cell if that is new.
  std::span<Mean> means_of(std::uint32_t cell);
  /// By cell. Those that no reference has reached are empty.
  [[nodiscard]] std::span<const std::vector<Mean>> means() const { return means_; }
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

  /// Which pieces a match explains in every view, so that the distant round would add nothing. It only saves time.
  [[nodiscard]] std::vector<bool> settled_pieces(const EvidenceSpec& evidence_spec, std::size_t pieces) const;

  /// Under `dna`, all that tiles give: each shard's shortlist for each piece, in any order.
  std::vector<Match> matches;

 private:
  std::size_t k_ = 0;
  std::size_t views_ = 0;
  std::size_t owners_ = 0;
  std::vector<Hit> hits_;
  std::vector<std::vector<Mean>> means_;
  std::size_t output_count_ = 0;
  std::vector<double> outputs_;

 public:
  NCDSEQ_FIELDS(k_, views_, owners_, hits_, means_, output_count_, outputs_, matches)
};

}  // namespace ncdseq::calls
