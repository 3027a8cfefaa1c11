#include "ncdseq/calls/posterior.hpp"

#include <algorithm>
#include <set>

namespace ncdseq::calls {

// Among genomes each top-level class is as likely as any other, however many it has. Among genes each reference is.
Posterior::Posterior(const database::Catalogue& catalogue) : catalogue_(catalogue), top_ranks_(catalogue.top_ranks()) {
  constexpr std::size_t kMostTopClasses = 16;
  const labels::Labels& labels = catalogue.labels;
  std::set<labels::TaxonId> top_taxa;
  for (const auto& record : catalogue.records) {
    for (const std::size_t rank : top_ranks_) top_taxa.insert(labels.row(record.label_row)[rank]);
  }
  top_taxa_.assign(top_taxa.begin(), top_taxa.end());
  taxon_weights_.resize(labels.taxa.size() + 1);

  const bool by_class = labels.lineage_depth > 0 && !catalogue.holds_genes();
  priors_.assign(labels.taxa.size() + 1, by_class ? 0 : 1);
  if (!by_class) return;
  database::for_each_reference(
      catalogue.segments, {0, catalogue.reference_count()}, [&](auto /*reference*/, auto segment) {
        ++priors_[labels.row(catalogue.records[catalogue.segments[segment].record].label_row)[0] + 1];
      });
  for (labels::TaxonId taxon = labels::kNone; taxon < std::ssize(labels.taxa); ++taxon) {
    if (priors_[taxon + 1] == 0) continue;
    priors_[taxon + 1] = 1 / priors_[taxon + 1];
    if (taxon != labels::kNone) top_classes_.push_back(taxon);
  }
  if (top_classes_.size() < 2 || top_classes_.size() > kMostTopClasses) top_classes_.clear();
}

void Posterior::weigh(const Batch& batch, std::size_t query, std::size_t view, const Cells& cells) {
  while (cell_priors_.size() < cells.a_record.size()) {
    const auto row = catalogue_.labels.row(catalogue_.records[cells.a_record[cell_priors_.size()]].label_row);
    cell_priors_.push_back({row.data(), priors_[row[0] + 1]});
  }
  weigh_cells(batch.evidence, view * batch.evidence.owners() + query);
  sum_top_ranks();
  if (voters_.empty()) return;
  // The order of the voters decides a tie, so it starts where the query's hash says.
  std::rotate(voters_.begin(), voters_.begin() + batch.tie_seed(query) % voters_.size(), voters_.end());
}

void Posterior::weigh_cells(const Evidence& evidence, std::size_t place) {
  const std::span<const CellSums> cells = evidence.sums();
  sums_.resize(cells.size());
  std::int64_t scale = INT64_MAX;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const WeightSum* const sum = &cells[cell].weights[place];
    __builtin_prefetch(sum + 8);  // The next queries': hardware cannot follow so many streams.
    sums_[cell] = *sum;
    scale = std::min(scale, sum->scale());
  }
  voters_.resize(cells.size());
  double total = 0;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    voters_[cell] = {cell_priors_[cell].row, cell_priors_[cell].weight * sums_[cell].value_at(scale)};
    total += voters_[cell].weight;
  }
  total_ = total;
  // Most references are far behind, and what they add is lost in the rounding of the confidences.
  constexpr double kNegligible = 1e-7;
  keep_voters(voters_, [&](const Voter& voter) { return total > 0 && voter.weight >= kNegligible * total; });
}

void Posterior::sum_top_ranks() {
  for (const labels::TaxonId taxon : top_taxa_) taxon_weights_[taxon + 1] = 0;
  for (const auto [row, weight] : voters_) {
    for (const std::size_t rank : top_ranks_) taxon_weights_[row[rank] + 1] += weight;
  }
  taxon_weights_[labels::kNone + 1] = 0;
}

void Posterior::top_shares(std::vector<float>& shares) const {
  shares.assign(top_classes_.size(), 0);
  for (std::size_t top = 0; top < shares.size() && total_ > 0; ++top)
    shares[top] = static_cast<float>(taxon_weights_[top_classes_[top] + 1] / total_);
}

// The top two ranks are chosen together: a class that leads only by the sum of many weak phyla yields to a strong
// phylum.
labels::TaxonId Posterior::top_class() const {
  constexpr double kSecondRankWorth = 2;
  labels::TaxonId best = labels::kNone;
  if (top_ranks_.empty()) return best;
  double most = -1;
  for (const auto& [row, weight] : voters_) {
    const double worth = taxon_weights_[row[0] + 1] +
                         (top_ranks_.size() > 1 ? kSecondRankWorth * taxon_weights_[row[top_ranks_[1]] + 1] : 0);
    if (worth > most) most = worth, best = row[0];
  }
  return best;
}

}  // namespace ncdseq::calls
