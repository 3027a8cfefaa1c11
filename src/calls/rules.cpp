// The rules by which a `RuleCaller` turns evidence into calls.

#include <algorithm>

#include "ncdseq/calls/rule_caller.hpp"

namespace ncdseq::calls {
namespace {

constexpr double kUnderEven = 0.49;

}  // namespace

void RuleCaller::call_by_votes() {
  voters_.clear();
  for (const Hit& hit : voting_hits_) {
    voters_.push_back({catalogue_.labels.row(catalogue_.record_of(hit.reference).label_row).data(), 1});
  }
  election_.decide(voters_, verdict_.calls, rule_margins_);
}

void RuleCaller::call_by_average(const Batch& batch, std::size_t query, std::size_t view, const Cells& cells) {
  const Grouping& grouping = *grouping_;
  group_means_.assign(grouping.identities.size(), {});
  for (std::size_t cell = 0; cell < batch.evidence.means().size(); ++cell) {
    const std::vector<Mean>& means = batch.evidence.means()[cell];
    const std::uint32_t group = grouping.of_record[cells.a_record[cell]];
    if (group != Grouping::kNoGroup && !means.empty())
      group_means_[group].merge(means[view * batch.evidence.owners() + query]);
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

double RuleCaller::confidence_ceiling(std::uint64_t length, bool is_hosts) const {
  constexpr double kNoCopyDistance = 0.9;  // Copies of one gene tie too, but far nearer.
  if (verdict_.distance > kNoCopyDistance && (feature_reader_.all_tie() || feature_reader_.is_simple())) return 0;
  // Of N species, one saves about log2(N) bits on random bases by luck. A call that does no better is not believed.
  constexpr double kSpareBits = 2;
  const double saved_bits = 2 * static_cast<double>(length) * (1 - verdict_.distance);
  return !is_hosts && saved_bits < std::log2(static_cast<double>(grouping_->identities.size())) + kSpareBits
             ? kUnderEven
             : 1;
}

void RuleCaller::call_by_posterior(const Batch& batch, std::size_t query, std::size_t view) {
  Posterior& posterior = posterior_.value();
  posterior.weigh(batch, query, view);
  posterior.top_shares(verdict_.top_shares);
  if (posterior.voters().empty()) return;
  election_.decide(posterior.voters(), verdict_.calls, rule_margins_, posterior.top_class());
  feature_reader_.add_piece(posterior.neighbours());
  const std::uint64_t length = batch.queries()[query].evidence_length();
  for (std::size_t column = 0; column < verdict_.calls.size(); ++column) {
    // A host of the called taxon that beats every species needs no luck.
    const bool is_hosts = posterior.nearest_host(verdict_.calls[column], true) < std::min(verdict_.distance, 1.0);
    const double ceiling = confidence_ceiling(length, is_hosts);
    // Shared sequence stops at the common ancestor.
    const double share = posterior.share_of_holders(column, verdict_.calls[column]);
    verdict_.most_confidences[column] = share < 1 ? std::min({ceiling, share, kUnderEven}) : ceiling;
  }
  if (posterior.is_rrna_of_another_genus()) {
    for (std::size_t column = catalogue_.labels.find_column("genus").value_or(SIZE_MAX);
         column < catalogue_.labels.lineage_depth; ++column)
      verdict_.most_confidences[column] = std::min(verdict_.most_confidences[column], kUnderEven);
  }
  constexpr double kLeastShare = 1e-6;
  for (double& share : rule_margins_)
    share = std::log((std::max(share, 0.0) + kLeastShare) / (1 - share + kLeastShare));
}

}  // namespace ncdseq::calls
