#include "ncdseq/calls/rule_caller.hpp"

#include <algorithm>
#include <unordered_set>

#include "ncdseq/support/text.hpp"

namespace ncdseq::calls {
namespace {

constexpr std::size_t kMostUnsortedHits = 4096;  // A chromosome has millions of windows.

/// Of hits from several pieces, keeps each reference's nearest.
void keep_nearest(std::vector<Hit>& hits, std::size_t k) {
  std::stable_sort(hits.begin(), hits.end());
  std::unordered_set<std::uint64_t> seen;
  std::erase_if(hits, [&](const Hit& hit) { return seen.size() == k || !seen.insert(hit.reference).second; });
}

}  // namespace

RuleCaller::RuleCaller(const database::Catalogue& catalogue, Policy policy, const Clades& clades)
    : catalogue_(catalogue),
      policy_(std::move(policy)),
      has_alignments_(!clades.representatives.empty()),
      grouping_(policy_.rule == Rule::kPosterior ? std::make_shared<Grouping>(Grouping::by_species(catalogue))
                                                 : nullptr),
      election_(catalogue.labels),
      feature_reader_(catalogue, grouping_.get()) {
  if (grouping_) posterior_.emplace(catalogue, *grouping_, clades);
  const bool balanced = catalogue.sampling.mode == database::Mode::kBalanced;
  if (policy_.group_by.empty()) policy_.group_by = balanced ? catalogue.sampling.rank : kByGenome;
  if (policy_.group_by != kByGenome) (void)catalogue.labels.require_column(policy_.group_by, "--group-by");
  if (policy_.rule == Rule::kAverage)
    grouping_ = std::make_shared<Grouping>(Grouping::by_column(catalogue, policy_.group_by));
  const std::size_t depth = catalogue.labels.lineage_depth;
  if (const auto column = catalogue.class_column(); balanced && !policy_.all_ranks && column && *column < depth) {
    unsupported_columns_ = {*column + 1, depth};
  }
}

RowShape RuleCaller::shape() const {
  return {std::min<std::size_t>(policy_.k, catalogue_.reference_count()), catalogue_.labels.columns.size(),
          posterior_ ? posterior_->top_classes() : std::vector<labels::TaxonId>(), 0, has_alignments_};
}

std::vector<std::uint32_t> RuleCaller::nest_in(const database::Catalogue& larger) {
  if (&larger == &catalogue_) return {};
  std::vector<std::uint32_t> keys;
  const auto& own = catalogue_.segments;
  std::size_t next = 0;
  for (const auto& segment : larger.segments) {
    const bool shared = next < own.size() && own[next].record == segment.record && own[next].start == segment.start;
    keys.push_back(shared ? 1 : 0);
    own_numbers_.push_back(next);
    next += shared;
  }
  if (next != own.size()) throw std::logic_error("a smaller sample is not part of the larger one");
  return keys;
}

const Grouping* RuleCaller::ask_for(EvidenceSpec& evidence_spec) const {
  evidence_spec.k =
      std::max({evidence_spec.k, policy_.k, catalogue_.labels.from_ids || posterior_ ? 1 : kFeatureNeighbours});
  if (policy_.rule != Rule::kAverage) return nullptr;
  evidence_spec.means = true;
  return grouping_.get();
}

const Verdict& RuleCaller::call(const Batch& batch, std::size_t query, std::size_t view, const Cells& cells) {
  sort_hits(batch, query, view);
  if (has_alignments_) align_hits(batch, query, view);
  verdict_.distance = verdict_.hits.empty() ? NAN : verdict_.hits[0].distance;
  verdict_.calls.assign(catalogue_.labels.columns.size(), labels::kNone);
  verdict_.most_confidences.assign(verdict_.calls.size(), 1);
  rule_margins_.assign(verdict_.calls.size(), 0);
  if (policy_.rule == Rule::kAverage) {
    call_by_average(batch, query, view, cells);
  } else if (policy_.rule == Rule::kPosterior) {
    call_by_posterior(batch, query, view);
  } else {
    call_by_votes();
  }
  std::fill_n(verdict_.calls.begin() + unsupported_columns_.begin, unsupported_columns_.size(), labels::kNone);
  verdict_.features.resize(verdict_.calls.size());
  for (std::size_t column = 0; column < verdict_.calls.size() && !catalogue_.labels.from_ids; ++column) {
    if (verdict_.calls[column] == labels::kNone) continue;
    verdict_.features[column] = feature_reader_.read(column, verdict_.calls[column]);
    verdict_.features[column][kRuleMargin] = static_cast<float>(rule_margins_[column]);
    if (posterior_) posterior_->describe(column, verdict_.calls[column], verdict_.features[column]);
  }
  return verdict_;
}

void RuleCaller::align_hits(const Batch& batch, std::size_t query, std::size_t view) {
  const auto copied = batch.nearness.copied_of(batch.nearness.entry_of(query, view));
  const auto count_of = [](double share, std::uint64_t whole) {
    return static_cast<std::uint32_t>(std::lrint(share * static_cast<double>(whole)));
  };
  verdict_.alignments.assign(verdict_.hits.size(), {});
  for (std::size_t place = 0; place < verdict_.hits.size(); ++place) {
    const std::uint64_t reference = verdict_.hits[place].reference;
    const auto found = std::ranges::lower_bound(copied, reference, {}, &Nearness::Copied::reference);
    if (found == copied.end() || found->reference != reference || found->likeness.aligned == 0) continue;
    const std::uint32_t bases = count_of(found->likeness.aligned, batch.queries()[query].evidence_length());
    verdict_.alignments[place] = {found->position, bases, count_of(found->likeness.substitutions, bases),
                                  count_of(found->likeness.gaps, bases)};
  }
}

void RuleCaller::sort_hits(const Batch& batch, std::size_t query, std::size_t view) {
  verdict_.hits.clear();
  voting_hits_.clear();
  feature_reader_.start_query(batch.queries()[query].mates, batch.queries()[query].evidence_length(),
                              batch.nearness.is_explained(query, view));
  const auto take = [&](std::vector<Hit>& hits, std::size_t count) {
    hits.insert(hits.end(), piece_hits_.begin(), piece_hits_.begin() + std::min(count, piece_hits_.size()));
  };
  const Range pieces = batch.pieces_of(query);
  for (std::size_t piece = pieces.begin; piece < pieces.end; ++piece) {
    const auto heap = batch.evidence.heap(piece, view);
    piece_hits_.assign(heap.rbegin(), heap.rend());
    std::erase_if(piece_hits_, [](const Hit& hit) { return !hit.found(); });
    std::sort(piece_hits_.begin(), piece_hits_.end());
    if (!own_numbers_.empty()) {
      for (Hit& hit : piece_hits_) hit.reference = own_numbers_[hit.reference];
    }
    take(verdict_.hits, policy_.k);
    if (verdict_.hits.size() > 2 * policy_.k + kMostUnsortedHits) keep_nearest(verdict_.hits, policy_.k);
    if (batch.pieces()[piece].weight == 0) continue;
    take(voting_hits_, policy_.rule == Rule::kVote ? policy_.k : 1);
    if (!posterior_) feature_reader_.add_piece(piece_hits_);
  }
  if (pieces.size() < 2) return;
  keep_nearest(verdict_.hits, policy_.k);
  std::sort(voting_hits_.begin(), voting_hits_.end());
}

}  // namespace ncdseq::calls
