#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ncdseq/calls/evidence.hpp"
#include "ncdseq/database/segment.hpp"

namespace ncdseq::calls {

/// The distances of some pieces to some references, at `[reference * pieces + piece]`.
struct Scores {
  std::vector<double> distances;
  std::vector<std::uint8_t> reversed;  ///< The reverse complement was nearer.
  std::vector<double> forward;         ///< The forward strand's own, if they are kept.
};

/// Folds the distances of one tile into its evidence, in which each piece owns its sums.
class Collector {
 public:
  Collector(const EvidenceSpec& evidence_spec, std::span<const database::Segment> segments,
            std::span<const PieceText> pieces, Evidence& evidence);

  /// If the scores keep the forward strand's distances, the
  /// second half of the views takes those, and is otherwise like the first.
  void add(Range pieces, Range references, const Scores& scores);

  /// For each piece, a distance beyond which none changes the evidence.
  [[nodiscard]] std::vector<double> cutoffs(Range pieces) const;

 private:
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
