#include "ncdseq/calls/election.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace ncdseq::calls {

// Many viruses have a family and no order. They vote for "no order", or a stray neighbour's order would overrule them.
bool Election::abstains(const Voter& voter, std::size_t column) const {
  if (labels_.is_of_no_strain(voter.row, column)) return false;
  const std::size_t end = std::max(column + 1, column < labels_.lineage_depth ? labels_.lineage_depth : 0);
  return std::all_of(voter.row + column, voter.row + end, [](labels::TaxonId taxon) { return taxon == labels::kNone; });
}

std::pair<labels::TaxonId, double> Election::winner(std::span<const Voter> voters, std::size_t column) {
  candidates_.clear();
  for (std::size_t place = 0; place < voters.size(); ++place) {
    const labels::TaxonId taxon = voters[place].row[column];
    if (taxon == labels::kNone && abstains(voters[place], column)) continue;
    Tally& tally = tallies_[taxon + 1];
    if (tally.farthest == 0) candidates_.push_back(taxon);
    tally = {tally.weight + voters[place].weight, place + 1};
  }
  // Dropping the farthest voters leaves that leader standing whose own farthest voter is the nearest.
  labels::TaxonId best = labels::kNone;
  Tally lead{-1, 0};
  for (const labels::TaxonId taxon : candidates_) {
    const Tally tally = std::exchange(tallies_[taxon + 1], {});
    if (tally.weight > lead.weight || (tally.weight == lead.weight && tally.farthest < lead.farthest)) {
      lead = tally;
      best = taxon;
    }
  }
  return {best, lead.weight};
}

void Election::decide(std::span<const Voter> voters, std::span<labels::TaxonId> calls, std::span<double> shares,
                      labels::TaxonId top) {
  double total = 0;
  for (const Voter& voter : voters) total += voter.weight;
  remaining_.assign(voters.begin(), voters.end());
  if (top != labels::kNone) keep_voters(remaining_, [&](const Voter& voter) { return voter.row[0] == top; });
  for (std::size_t column = 0; column < calls.size(); ++column) {
    const bool in_lineage = column < labels_.lineage_depth;
    std::tie(calls[column], shares[column]) = winner(in_lineage ? remaining_ : voters, column);
    shares[column] /= total;
    if (in_lineage) keep_voters(remaining_, [&](const Voter& voter) { return voter.row[column] == calls[column]; });
  }
}

}  // namespace ncdseq::calls
