#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ncdseq/calls/batch.hpp"
#include "ncdseq/calls/election.hpp"
#include "ncdseq/calls/grouping.hpp"

namespace ncdseq::calls {

/// Turns a query's sums of weights into voters, one for each cell that matters. See docs/dna-compressor.md.
class Posterior {
 public:
  /// The catalogue must outlive it.
  explicit Posterior(const database::Catalogue& catalogue);

  /// The classes of the top rank, if they are few enough to keep a share for each.
  [[nodiscard]] const std::vector<labels::TaxonId>& top_classes() const { return top_classes_; }

  /// The rest describes the query weighed last. `cells` must be the same in every call.
  void weigh(const Batch& batch, std::size_t query, std::size_t view, const Cells& cells);

  [[nodiscard]] std::span<const Voter> voters() const { return voters_; }
  /// The share of all weight that each of `top_classes` has.
  void top_shares(std::vector<float>& shares) const;
  /// The class that wins the top rank; none if there is no lineage.
  [[nodiscard]] labels::TaxonId top_class() const;

 private:
  void weigh_cells(const Evidence& evidence, std::size_t place);
  void sum_top_ranks();

  const database::Catalogue& catalogue_;
  std::vector<std::size_t> top_ranks_;
  std::vector<double> priors_;  // Of a reference, by its top class plus one.
  std::vector<labels::TaxonId> top_classes_;
  std::vector<labels::TaxonId> top_taxa_;  // Of the top two ranks.
  std::vector<Voter> cell_priors_;
  std::vector<WeightSum> sums_;
  std::vector<Voter> voters_;
  double total_ = 0;
  std::vector<double> taxon_weights_;  // Of `top_taxa_`, at the taxon plus one.
};

}  // namespace ncdseq::calls
