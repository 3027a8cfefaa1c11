#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ncdseq/labels/labels.hpp"

namespace ncdseq::calls {

/// A neighbour's labels and the weight of its say.
struct Voter {
  const labels::TaxonId* row;
  double weight;
};

/// Drops the other voters, without a branch: it would often be mispredicted.
template <class Keeps>
void keep_voters(std::vector<Voter>& voters, Keeps keeps) {
  std::size_t kept = 0;
  for (const Voter voter : voters) {
    voters[kept] = voter;
    kept += keeps(voter) ? 1 : 0;
  }
  voters.resize(kept);
}

/// Finds each column's heaviest label, and keeps its memory between queries.
class Election {
 public:
  explicit Election(const labels::Labels& labels) : labels_(labels), tallies_(labels.taxa.size() + 1) {}

  /// `voters` come nearest first. A tie drops the farthest until it is untied. The lineage is decided from the top
  /// down, each rank among those who won the rank above, so that it is consistent. `shares` are the winners' shares of
  /// all weight.
  /// A `top` class, if given, wins the first rank.
  void decide(std::span<const Voter> voters, std::span<labels::TaxonId> calls, std::span<double> shares,
              labels::TaxonId top = labels::kNone);

 private:
  struct Tally {
    double weight = 0;
    std::size_t farthest = 0;
  };

  [[nodiscard]] bool abstains(const Voter& voter, std::size_t column) const;
  /// The label and its weight.
  std::pair<labels::TaxonId, double> winner(std::span<const Voter> voters, std::size_t column);

  const labels::Labels& labels_;
  std::vector<Tally> tallies_;  // At the taxon plus one, since "no such rank" can win too.
  std::vector<labels::TaxonId> candidates_;
  std::vector<Voter> remaining_;
};

}  // namespace ncdseq::calls
