#include "ncdseq/calls/posterior.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace ncdseq::calls {

namespace {

/// 2^odds for odds up to 0, by a table, so that it is the same everywhere.
double weight_of(double odds) {
  constexpr int kStepsPerBit = 256;
  constexpr double kLeastOdds = -64;
  static const auto fractions = [] {
    std::array<double, kStepsPerBit> table{};
    for (int step = 0; step < kStepsPerBit; ++step)
      table[step] = std::round(std::exp2(16 - static_cast<double>(step) / kStepsPerBit)) / (1 << 16);
    return table;
  }();
  const auto steps = static_cast<std::uint32_t>(-std::max(odds, kLeastOdds) * kStepsPerBit);
  return fractions[steps % kStepsPerBit] * std::bit_cast<double>(std::uint64_t{1023 - steps / kStepsPerBit} << 52);
}

}  // namespace

double temperature(std::uint64_t query_length) {
  // The power 3/4 by square roots, which round alike everywhere.
  const double reads = static_cast<double>(query_length) / 126;
  return 0.9 + std::sqrt(reads * std::sqrt(reads));
}

Posterior::Posterior(const database::Catalogue& catalogue, const Grouping& species)
    : top_ranks_(catalogue.top_ranks()), species_of_record_(species.of_record) {
  constexpr std::size_t kMostTopClasses = 16;
  const labels::Labels& labels = catalogue.labels;
  const std::vector<Prior> priors = priors_of(catalogue, species);
  species_.resize(priors.size());
  std::set<labels::TaxonId> top_taxa;
  for (std::size_t record = 0; record < catalogue.records.size(); ++record) {
    const auto row = labels.row(catalogue.records[record].label_row);
    species_[species.of_record[record]] = {row.data(), priors[species.of_record[record]]};
    for (const std::size_t rank : top_ranks_) top_taxa.insert(row[rank]);
  }
  for (std::uint32_t i = 0; i < priors.size(); ++i) {
    if (priors[i].handicap > 0) handicapped_.push_back(i);
  }
  top_taxa_.assign(top_taxa.begin(), top_taxa.end());
  taxon_weights_.resize(labels.taxa.size() + 1);
  std::ranges::copy_if(top_taxa_, std::back_inserter(top_classes_),
                       [&](labels::TaxonId taxon) { return taxon != labels::kNone && labels.taxa[taxon].column == 0; });
  if (catalogue.holds_genes() || top_classes_.size() < 2 || top_classes_.size() > kMostTopClasses) top_classes_.clear();
  for (const labels::Taxon& taxon : labels.taxa) {
    std::uint8_t& kin = host_kin_.emplace_back();
    for (std::size_t host = 0; host < kHosts.size(); ++host) kin |= kHosts[host].belongs_to(taxon.name) ? 1 << host : 0;
  }
}

void Posterior::weigh(const Batch& batch, std::size_t query, std::size_t view, const Cells& cells) {
  const std::uint64_t length = batch.queries()[query].evidence_length();
  scale_ = 2 * static_cast<double>(length) / temperature(length);
  std::ranges::copy(batch.evidence.outputs(query), host_distances_.begin());
  nearest_.assign(species_.size(), {});
  const std::span<const CellSums> sums = batch.evidence.sums();
  for (std::size_t cell = 0; cell < sums.size(); ++cell) {
    const Nearest* const nearest = &sums[cell].nearest[view * batch.evidence.owners() + query];
    __builtin_prefetch(nearest + 8);  // The next queries': hardware cannot follow so many streams.
    nearest_[species_of_record_[cells.a_record[cell]]].merge(*nearest);
  }
  for (const std::uint32_t species : handicapped_)
    nearest_[species].move_away(species_[species].prior.handicap / scale_);
  rank_species();
  voters_.resize(ranked_.empty() ? 0 : species_.size());
  total_ = 0;
  for (std::size_t i = 0; i < voters_.size(); ++i) {
    voters_[i] = {species_[i].row,
                  nearest_[i].found() ? species_[i].prior.weight * weight_of(odds_of(nearest_[i].distance())) : 0};
    total_ += voters_[i].weight;
  }
  // Most species are far behind, and what they add is lost in the rounding of the confidences.
  constexpr double kNegligible = 1e-7;
  keep_voters(voters_, [&](const Voter& voter) { return voter.weight >= kNegligible * total_; });
  sum_top_ranks();
  if (voters_.empty()) return;
  // The order of the voters decides a tie, so it starts where the query's hash says.
  std::rotate(voters_.begin(), voters_.begin() + batch.tie_seed(query) % voters_.size(), voters_.end());
}

void Posterior::rank_species() {
  ranked_.clear();
  neighbours_.clear();
  holders_.clear();
  conserved_share_ = 0;
  Nearest last;
  for (std::uint32_t species = 0; species < nearest_.size(); ++species) {
    if (!(nearest_[species] < last)) continue;
    if (ranked_.size() < kFeatureNeighbours) ranked_.emplace_back();
    auto place = ranked_.end() - 1;
    for (; place != ranked_.begin() && nearest_[species] < place[-1].nearest; --place) *place = place[-1];
    *place = {nearest_[species], species};
    if (ranked_.size() == kFeatureNeighbours) last = ranked_.back().nearest;
  }
  for (const auto& [nearest, species] : ranked_)
    neighbours_.push_back({static_cast<float>(nearest.distance()), species_[species].row});

  // A species holds a query that it explains nearly as well as the best does: in a short read, to the last base.
  constexpr float kLeastAligned = 0.5;
  constexpr double kLeastOdds = -1;
  if (ranked_.empty() || ranked_[0].nearest.likeness().aligned < kLeastAligned) return;
  const labels::TaxonId* const best = species_[ranked_[0].species].row;
  Nearest stranger;
  for (std::size_t i = 0; i < species_.size(); ++i) {
    if (top_ranks_.size() > 1 && species_[i].row[top_ranks_[1]] != best[top_ranks_[1]]) stranger.merge(nearest_[i]);
    if (odds_of(nearest_[i].distance()) >= kLeastOdds) holders_.push_back(species_[i].row);
  }
  conserved_share_ = stranger.likeness().aligned;
}

double Posterior::nearest_host(labels::TaxonId taxon, bool is_kin) const {
  double distance = INFINITY;
  for (std::size_t host = 0; host < kHosts.size() && taxon != labels::kNone; ++host) {
    if (((host_kin_[taxon] >> host & 1) != 0) == is_kin) distance = std::min(distance, host_distances_[host]);
  }
  return distance;
}

double Posterior::share_of_holders(std::size_t column, labels::TaxonId call) const {
  double agreeing = 0;
  double others = 0;
  for (const labels::TaxonId* row : holders_) {
    if (row[column] != labels::kNone) ++(row[column] == call ? agreeing : others);
  }
  return others == 0 ? 1 : agreeing / (agreeing + others);
}

void Posterior::describe(std::size_t column, labels::TaxonId call, Features& features) const {
  const auto called =
      std::ranges::find_if(ranked_, [&](const Ranked& each) { return species_[each.species].row[column] == call; });
  const double distance = (called == ranked_.end() ? ranked_.back() : *called).nearest.distance();
  const Likeness likeness = called == ranked_.end() ? Likeness{} : called->nearest.likeness();
  const double context_distance = distance / std::max(1 - likeness.copied, 0.01F);
  // Beyond these odds a host is as good as ruled out, or in.
  const auto bounded = [](double odds) { return static_cast<float>(std::clamp(odds, -12.0, 12.0)); };
  features[kCopyOdds] = static_cast<float>(std::log2(1 + likeness.copied * scale_));
  features[kContextOdds] = static_cast<float>((1 - context_distance) * scale_);
  features[kAligned] = likeness.aligned;
  // What does not align is taken to differ as much as a copy that is just too far to be found.
  constexpr float kUnaligned = 0.3;
  constexpr float kErrorsPerGap = 0.7;
  const bool aligns = likeness.aligned > 0;
  // Sequence that aligns across phyla is mostly rRNA, in which 1.3% marks a species as 5% does in a genome (Kim and
  // others 2014, doi:10.1099/ijs.0.059774-0). So differences that cannot be errors count about four times there.
  constexpr float kConservedSurplus = 3;
  constexpr float kMostErrorsPerGap = 3;
  const auto beyond = [&](float errors_per_gap) {
    return std::max(0.0F, likeness.substitutions - errors_per_gap * likeness.gaps);
  };
  const float surplus = kConservedSurplus * conserved_share_ * beyond(kMostErrorsPerGap);
  const float divergence = aligns ? std::min(beyond(kErrorsPerGap) + surplus, kUnaligned) : kUnaligned;
  features[kDivergence] = std::sqrt(divergence);
  features[kWholeDivergence] = std::sqrt(likeness.aligned * divergence + (1 - likeness.aligned) * kUnaligned);
  features[kPhasedDivergence] = std::sqrt(aligns ? likeness.phased : kUnaligned / 2);
  features[kNoise] = std::sqrt(likeness.gaps);
  const double foreign = nearest_host(call, false);
  features[kHostOdds] = bounded(odds_of(foreign) - std::log2(total_));
  features[kHostContextOdds] = bounded((context_distance - foreign) * scale_);
  features[kKinHostOdds] = bounded(odds_of(nearest_host(call, true)) - std::log2(total_));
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
