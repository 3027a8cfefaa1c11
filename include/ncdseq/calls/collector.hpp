#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ncdseq/calls/evidence.hpp"
#include "ncdseq/database/segment.hpp"

namespace ncdseq::calls {

/// A row of a tile: a piece of a query, with what decides its ties and what it must not see.
struct PieceText {
  std::string_view bases;
  std::string_view second_mate{};  ///< Where the piece is both mates.
  bool is_reversed = false;        ///< The piece is the reverse complement of `bases`.
  std::uint32_t weight = 1;
  std::uint64_t tie_seed = 0;
  Range hidden{};
  std::span<const std::uint32_t> view_keys{};  ///< None means 0 in each view.
};

/// The distances of some pieces to some references, at `[reference * pieces + piece]`.
struct Scores {
  std::vector<double> distances;
  std::vector<std::uint8_t> reversed;                        ///< The reverse complement was nearer.
  std::vector<double> forward;                               ///< The forward strand's own, if they are kept.
  std::vector<std::pair<std::size_t, Likeness>> likenesses;  ///< By place, where there are copies.
};

/// Folds the distances of one tile into its evidence, in which each piece owns its sums.
class Collector {
 public:
  Collector(const EvidenceSpec& evidence_spec, std::span<const database::Segment> segments,
            std::span<const PieceText> pieces, Evidence& evidence);

  /// If the scores keep the forward strand's distances, the
  /// second half of the views takes those, and is otherwise like the first.
  void add(Range pieces, Range references, const Scores& scores);

 private:
  [[nodiscard]] bool sees(std::size_t piece, std::size_t view, std::uint64_t reference, std::size_t segment,
                          std::size_t first_view = 0) const {
    if (view > first_view && pieces_[piece].hidden.contains(reference)) return false;
    const auto& keys = evidence_spec_.view_keys[view];
    if (keys.empty()) return true;
    const auto own_keys = pieces_[piece].view_keys;
    return keys[segment] != (own_keys.empty() ? 0 : own_keys[view]) && keys[segment] != EvidenceSpec::kHiddenFromAll;
  }
  /// None of these views of the piece takes a hit farther than this.
  [[nodiscard]] double cutoff(std::size_t piece, Range views) const;
  /// `reversed` is empty for the forward strand.
  void add_hits(Range pieces, Range references, Range views, std::span<const double> all_distances,
                std::span<const std::uint8_t> reversed);
  void add_sums(Range pieces, Range references, const Scores& scores);

  const EvidenceSpec& evidence_spec_;
  std::span<const database::Segment> segments_;
  std::span<const PieceText> pieces_;
  Evidence& evidence_;
};

}  // namespace ncdseq::calls
