// The rules by which a `Caller` turns evidence into calls.

#include <algorithm>

#include "ncdseq/neighbours/caller.hpp"

namespace ncdseq::neighbours {

void Caller::call_by_votes() {
  voters_.clear();
  for (const Hit& hit : voting_hits_) {
    voters_.push_back({catalogue_.labels.row(catalogue_.record_of(hit.reference).label_row).data(), 1});
  }
  election_.decide(voters_, verdict_.calls, rule_margins_);
}

void Caller::call_by_average(const Batch& batch, std::size_t query, std::size_t view, const Cells& cells) {
  const Grouping& grouping = *grouping_;
  group_means_.assign(grouping.identities.size(), {});
  for (const auto& [cell, sums] : batch.evidence.sums()) {
    const std::uint32_t group = grouping.of_record[cells.a_record[cell]];
    if (group != Grouping::kNoGroup) group_means_[group].merge(sums.means[view * batch.evidence.owners() + query]);
  }
  const auto tie = [&](std::size_t group) { return hash_pair(batch.tie_seed(query), grouping.identities[group]); };
  std::optional<std::size_t> best;
  for (std::size_t group = 0; group < group_means_.size(); ++group) {
    const Mean& mean = group_means_[group];
    if (mean.count() == 0 || (best && group_means_[*best].below(mean))) continue;
    if (!best || mean.below(group_means_[*best]) || tie(group) < tie(*best)) best = group;
  }
  if (!best) return;
  verdict_.distance = group_means_[*best].value();
  std::copy_n(&grouping.shared_labels[*best * verdict_.calls.size()], verdict_.calls.size(), verdict_.calls.begin());
  for (std::size_t column = 0; column < verdict_.calls.size(); ++column) {
    if (verdict_.calls[column] == labels::kNone) continue;
    const Mean* rival = nullptr;
    for (std::size_t group = 0; group < group_means_.size(); ++group) {
      const Mean& mean = group_means_[group];
      const bool differs = grouping.shared_labels[group * verdict_.calls.size() + column] != verdict_.calls[column];
      if (differs && mean.count() > 0 && (rival == nullptr || mean.below(*rival))) rival = &mean;
    }
    if (rival != nullptr) rule_margins_[column] = rival->value() - verdict_.distance;
  }
}

// Among genomes each top-level class is as likely as any other, however many it has. Among genes each reference is.
void Caller::set_priors() {
  constexpr std::size_t kMostTopClasses = 16;
  const labels::Labels& labels = catalogue_.labels;
  const bool by_class = labels.lineage_depth > 0 && !catalogue_.holds_genes();
  priors_.assign(labels.taxa.size() + 1, by_class ? 0 : 1);
  taxon_weights_.resize(priors_.size());
  if (!by_class) return;
  reference::for_each_reference(
      catalogue_.segments, {0, catalogue_.reference_count()}, [&](auto /*reference*/, auto segment) {
        ++priors_[labels.row(catalogue_.records[catalogue_.segments[segment].record].label_row)[0] + 1];
      });
  for (labels::TaxonId taxon = labels::kNone; taxon < std::ssize(labels.taxa); ++taxon) {
    if (priors_[taxon + 1] == 0) continue;
    priors_[taxon + 1] = 1 / priors_[taxon + 1];
    if (taxon != labels::kNone) top_classes_.push_back(taxon);
  }
  if (top_classes_.size() < 2 || top_classes_.size() > kMostTopClasses) top_classes_.clear();
}

// The top two ranks are chosen together: a class that leads only by the sum of many weak phyla yields to a strong
// phylum.
labels::TaxonId Caller::choose_top_class() {
  constexpr double kSecondRankWorth = 2;
  if (catalogue_.labels.lineage_depth < 2) return labels::kNone;
  for (const auto& [row, weight] : voters_) {
    for (const labels::TaxonId taxon : {row[0], row[1]})
      taxon_weights_[taxon + 1] += taxon == labels::kNone ? 0 : weight;
  }
  const auto worth = [&](const Voter& voter) {
    return taxon_weights_[voter.row[0] + 1] + kSecondRankWorth * taxon_weights_[voter.row[1] + 1];
  };
  const Voter& best =
      *std::max_element(voters_.begin(), voters_.end(), [&](auto& a, auto& b) { return worth(a) < worth(b); });
  for (const Voter& voter : voters_) taxon_weights_[voter.row[0] + 1] = taxon_weights_[voter.row[1] + 1] = 0;
  return best.row[0];
}

void Caller::call_by_posterior(const Batch& batch, std::size_t query, std::size_t view, const Cells& cells) {
  const std::size_t place = view * batch.evidence.owners() + query;
  std::int64_t scale = INT64_MAX;
  for (const auto& entry : batch.evidence.sums()) scale = std::min(scale, entry.second.weights[place].scale());
  voters_.clear();
  double total = 0;
  for (const auto& [cell, sums] : batch.evidence.sums()) {
    if (sums.weights[place].empty()) continue;
    const labels::TaxonId* row = catalogue_.labels.row(catalogue_.records[cells.a_record[cell]].label_row).data();
    total += voters_.emplace_back(Voter{row, priors_[row[0] + 1] * sums.weights[place].value_at(scale)}).weight;
  }
  verdict_.top_shares.assign(top_classes_.size(), 0);
  if (voters_.empty()) return;
  for (const Voter& voter : voters_) {
    const auto top = std::find(top_classes_.begin(), top_classes_.end(), voter.row[0]);
    if (top != top_classes_.end())
      verdict_.top_shares[top - top_classes_.begin()] += static_cast<float>(voter.weight / total);
  }
  // The order of the voters decides a tie, so it starts where the query's hash says.
  std::rotate(voters_.begin(), voters_.begin() + batch.tie_seed(query) % voters_.size(), voters_.end());
  election_.decide(voters_, verdict_.calls, rule_margins_, choose_top_class());
  constexpr double kLeastShare = 1e-6;
  for (double& share : rule_margins_)
    share = std::log((std::max(share, 0.0) + kLeastShare) / (1 - share + kLeastShare));
}

}  // namespace ncdseq::neighbours
