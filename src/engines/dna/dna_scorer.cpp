#include "engines/dna/dna_scorer.hpp"

#include <numeric>

namespace ncdseq::engines::dna {

void DnaScorer::score(std::span<const calls::PieceText> pieces, Range columns, const calls::EvidenceSpec& evidence_spec,
                      calls::Evidence& evidence) {
  std::vector<std::uint32_t> chosen(pieces.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  const Range near{std::min(columns.begin, shards_), std::min(columns.end, shards_)};
  const Range distant{std::max(columns.begin, shards_) - shards_, std::max(columns.end, shards_) - shards_};
  if (evidence_spec.means || evidence_spec.every_reference)
    search_.run(Round::kExhaustive, pieces, chosen, distant, evidence_spec, evidence.matches);
  if (evidence_spec.every_reference) return;

  search_.run(Round::kNear, pieces, chosen, near, evidence_spec, evidence.matches);
  const std::vector<bool> is_settled = evidence.settled_pieces(evidence_spec, pieces.size());
  std::erase_if(chosen, [&](std::uint32_t piece) { return is_settled[piece] || pieces[piece].is_settled; });
  search_.run(Round::kDistant, pieces, chosen, distant, evidence_spec, evidence.matches);
}

}  // namespace ncdseq::engines::dna
