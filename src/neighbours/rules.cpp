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
  const std::size_t depth = catalogue_.labels.lineage_depth;
  if (depth == 0) return labels::kNone;
  labels::TaxonId best = labels::kNone;
  double most = -1;
  for (const auto& [row, weight] : voters_) {
    const double worth = taxon_weights_[row[0] + 1] + (depth > 1 ? kSecondRankWorth * taxon_weights_[row[1] + 1] : 0);
    if (worth > most) most = worth, best = row[0];
  }
  for (const auto& [row, weight] : voters_) taxon_weights_[row[0] + 1] = taxon_weights_[row[depth > 1] + 1] = 0;
  return best;
}

double Caller::confidence_ceiling(std::uint64_t length) const {
  constexpr double kNoCopyDistance = 0.9;  // Copies of one gene tie too, but far nearer.
  if (verdict_.distance > kNoCopyDistance && (sign_reader_.all_tie() || sign_reader_.is_simple())) return 0;
  // Of N references, one saves about log2(N) bits on random bases by luck. A call that does no better is not believed.
  constexpr double kSpareBits = 2;
  constexpr double kUnderEven = 0.49;
  const double saved_bits = 2 * static_cast<double>(length) * (1 - verdict_.distance);
  return saved_bits < std::log2(static_cast<double>(catalogue_.reference_count())) + kSpareBits ? kUnderEven : 1;
}

void Caller::call_by_posterior(const Batch& batch, std::size_t query, std::size_t view, const Cells& cells) {
  const std::size_t place = view * batch.evidence.owners() + query;
  std::int64_t scale = INT64_MAX;
  weight_sums_.clear();
  voters_.clear();
  for (const auto& [cell, sums] : batch.evidence.sums()) {
    const WeightSum& sum = sums.weights[place];
    __builtin_prefetch(&sum + 8);  // The next queries': hardware cannot follow so many streams.
    if (sum.empty()) continue;
    scale = std::min(scale, weight_sums_.emplace_back(sum).scale());
    voters_.push_back({catalogue_.labels.row(cells.a_label_row[cell]).data(), 0});
  }
  double total = 0;
  for (std::size_t i = 0; i < voters_.size(); ++i)
    total += voters_[i].weight = priors_[voters_[i].row[0] + 1] * weight_sums_[i].value_at(scale);
  // Most references are far behind, and what they add is lost in the rounding of the confidences.
  constexpr double kNegligible = 1e-7;
  std::erase_if(voters_, [&](const Voter& voter) { return voter.weight < kNegligible * total; });
  verdict_.most_confidence = confidence_ceiling(batch.queries()[query].length());
  verdict_.top_shares.assign(top_classes_.size(), 0);
  if (voters_.empty()) return;
  for (const auto& [row, weight] : voters_) {
    for (std::size_t rank = 0; rank < std::min<std::size_t>(2, catalogue_.labels.lineage_depth); ++rank)
      taxon_weights_[row[rank] + 1] += weight;
  }
  taxon_weights_[0] = 0;
  for (std::size_t top = 0; top < top_classes_.size(); ++top)
    verdict_.top_shares[top] = static_cast<float>(taxon_weights_[top_classes_[top] + 1] / total);
  // The order of the voters decides a tie, so it starts where the query's hash says.
  std::rotate(voters_.begin(), voters_.begin() + batch.tie_seed(query) % voters_.size(), voters_.end());
  election_.decide(voters_, verdict_.calls, rule_margins_, choose_top_class());
  constexpr double kLeastShare = 1e-6;
  for (double& share : rule_margins_)
    share = std::log((std::max(share, 0.0) + kLeastShare) / (1 - share + kLeastShare));
}

}  // namespace ncdseq::neighbours
