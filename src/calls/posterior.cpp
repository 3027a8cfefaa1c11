#include "ncdseq/calls/posterior.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace ncdseq::calls {

namespace {

/// 2^odds, by a table, so that it is the same everywhere.
double weight_of(double odds) {
  constexpr int kStepsPerBit = 256;
  constexpr double kMostOdds = 64;
  static const auto fractions = [] {
    std::array<double, kStepsPerBit> table{};
    for (int step = 0; step < kStepsPerBit; ++step)
      table[step] = std::round(std::exp2(16 - static_cast<double>(step) / kStepsPerBit)) / (1 << 16);
    return table;
  }();
  const auto steps = static_cast<std::uint32_t>((kMostOdds - std::clamp(odds, -kMostOdds, kMostOdds)) * kStepsPerBit);
  const std::uint64_t exponent = 1023 + static_cast<std::uint32_t>(kMostOdds) - steps / kStepsPerBit;
  return fractions[steps % kStepsPerBit] * std::bit_cast<double>(exponent << 52);
}

constexpr Likeness kNoLikeness;
/// Substitutions beyond so many for each gap cannot be a sequencer's.
constexpr float kMostErrorsPerGap = 3;

}  // namespace

double temperature(std::uint64_t query_length) {
  // The power 13/16 by square roots, which round alike everywhere.
  const double root = std::sqrt(static_cast<double>(query_length) / 126);
  const double fourth_root = std::sqrt(root);
  return 0.9 + root * fourth_root * std::sqrt(std::sqrt(fourth_root));
}

Posterior::Tables Posterior::make_tables(const database::Catalogue& catalogue, const Grouping& species,
                                         const Clades& clades) {
  Tables tables;
  const std::vector<Prior> priors = priors_of(catalogue, species);
  tables.species.resize(priors.size());
  tables.species_of_reference.resize(catalogue.reference_count());
  for (const database::Segment& segment : catalogue.segments) {
    const std::uint32_t group = tables.species_of_reference[segment.first_reference] =
        species.of_record[segment.record];
    tables.species[group] = {catalogue.labels.row(catalogue.records[segment.record].label_row).data(), priors[group]};
  }
  for (const std::uint32_t reference : clades.representatives) {
    tables.species_of_clade.push_back(tables.species_of_reference[reference]);
    tables.clades.push_back({tables.species[tables.species_of_clade.back()].row, 0});
  }
  std::vector<double> references_of_species(priors.size());
  for (const std::uint32_t group : tables.species_of_reference) ++references_of_species[group];
  for (std::size_t reference = 0; reference < clades.of_reference.size(); ++reference) {
    const std::uint32_t group = tables.species_of_reference[reference];
    tables.clades[clades.of_reference[reference]].prior +=
        priors[group].weight * weight_of(-priors[group].handicap) / references_of_species[group];
  }
  for (const labels::Taxon& taxon : catalogue.labels.taxa) {
    std::uint8_t& kin = tables.host_kin.emplace_back();
    for (std::size_t host = 0; host < kHosts.size(); ++host) kin |= kHosts[host].belongs_to(taxon.name) ? 1 << host : 0;
  }
  return tables;
}

Posterior::Posterior(const database::Catalogue& catalogue, const Grouping& species, const Clades& clades)
    : labels_(&catalogue.labels),
      tables_(std::make_shared<Tables>(make_tables(catalogue, species, clades))),
      top_ranks_(catalogue.top_ranks()),
      ranked_places_(tables_->species.size()),
      taxon_weights_(catalogue.labels.taxa.size() + 1) {
  constexpr std::size_t kMostTopClasses = 16;
  std::set<labels::TaxonId> top_taxa;
  for (const Species& each : tables_->species) {
    for (const std::size_t rank : top_ranks_) top_taxa.insert(each.row[rank]);
  }
  std::ranges::copy_if(top_taxa, std::back_inserter(top_classes_), [&](labels::TaxonId taxon) {
    return taxon != labels::kNone && catalogue.labels.taxa[taxon].column == 0;
  });
  if (catalogue.holds_genes() || top_classes_.size() < 2 || top_classes_.size() > kMostTopClasses) top_classes_.clear();
}

void Posterior::weigh(const Batch& batch, std::size_t query, std::size_t view) {
  for (const Voter& voter : voters_) {
    for (const std::size_t rank : top_ranks_) taxon_weights_[voter.row[rank] + 1] = 0;
  }
  voters_.clear();
  total_ = 0;
  const Range pieces = batch.pieces_of(query);
  if (pieces.empty() || batch.pieces()[pieces.begin].weight == 0) return;
  const std::uint64_t length = batch.queries()[query].evidence_length();
  scale_ = 2 * static_cast<double>(length) / temperature(length);
  const Nearness::Entry& entry = batch.nearness.entry_of(query, view);
  host_distances_ = entry.host_distances;
  rank_species(batch.nearness.copied_of(entry), batch.nearness.clades_of(entry));
  if (ranked_.empty()) return;
  find_holders();
  gather_voters(batch.nearness.clades_of(entry));
  sum_top_ranks();
  // The order of the voters decides a tie, so it starts where the query's hash says.
  std::rotate(voters_.begin(), voters_.begin() + batch.tie_seed(query) % voters_.size(), voters_.end());
}

void Posterior::rank_species(std::span<const Nearness::Copied> copied, std::span<const float> clades) {
  ranked_.clear();
  const auto offer = [&](Ranked ranked) {
    const float handicap = handicap_of(ranked.species);
    ranked.distance += handicap;
    ranked.context_distance += handicap;
    std::uint32_t& place = ranked_places_[ranked.species];
    if (place == 0) {
      ranked_.push_back(ranked);
      place = ranked_.size();
    } else if (ranked.distance < ranked_[place - 1].distance) {
      ranked_[place - 1] = ranked;
    }
  };
  for (const Nearness::Copied& each : copied)
    offer({each.distance, each.context_distance, tables_->species_of_reference[each.reference], &each.likeness});
  for_each_near(clades, kFeatureNeighbours, [&](std::size_t clade) {
    offer({clades[clade], clades[clade], tables_->species_of_clade[clade], &kNoLikeness});
  });
  for (const Ranked& ranked : ranked_) ranked_places_[ranked.species] = 0;
  std::ranges::sort(ranked_, {}, [](const Ranked& ranked) {
    return std::uint64_t{std::bit_cast<std::uint32_t>(ranked.distance)} << 32 | ranked.species;
  });
  neighbours_.clear();
  for (const Ranked& ranked : std::span(ranked_).first(std::min<std::size_t>(ranked_.size(), kFeatureNeighbours)))
    neighbours_.push_back({ranked.distance, row_of(ranked)});
}

// A species holds a query that it explains nearly as well as the best does: in a short read, to the last base.
void Posterior::find_holders() {
  constexpr float kLeastAligned = 0.5;
  constexpr double kLeastOdds = -1;
  holders_.clear();
  conserved_share_ = 0;
  if (ranked_[0].likeness->aligned < kLeastAligned) return;
  for (const Ranked& ranked : ranked_) {
    if (odds_of(ranked.distance) >= kLeastOdds) holders_.push_back(row_of(ranked));
  }
  const auto stranger = std::ranges::find_if(ranked_, [&](const Ranked& ranked) {
    return top_ranks_.size() > 1 && row_of(ranked)[top_ranks_[1]] != row_of(ranked_[0])[top_ranks_[1]];
  });
  if (stranger != ranked_.end()) conserved_share_ = stranger->likeness->aligned;
}

void Posterior::gather_voters(std::span<const float> clades) {
  // Farther clades change no call, and would be most of the voters.
  constexpr double kLeastOdds = -8.0;
  const auto farthest = static_cast<float>(ranked_[0].distance - kLeastOdds / scale_);
  voters_.resize(clades.size());
  std::size_t count = 0;
  for (std::size_t clade = 0; clade < clades.size(); ++clade) {
    voters_[count] = {tables_->clades[clade].row, static_cast<double>(clade)};
    count += clades[clade] <= farthest ? 1 : 0;
  }
  voters_.resize(count);
  for (Voter& voter : voters_) {
    const auto clade = static_cast<std::size_t>(voter.weight);
    voter.weight = tables_->clades[clade].prior * weight_of(odds_of(clades[clade]));
  }
  // A species' clade has voted for its context already.
  for (const Ranked& ranked : ranked_) {
    const double counted = clades.empty() ? 0 : weight_of(odds_of(ranked.context_distance));
    const double weight =
        tables_->species[ranked.species].prior.weight * (weight_of(odds_of(ranked.distance)) - counted);
    if (weight > 0) voters_.push_back({row_of(ranked), weight});
  }
  if (voters_.empty()) voters_.push_back({row_of(ranked_[0]), 1});
  for (const Voter& voter : voters_) total_ += voter.weight;
}

double Posterior::nearest_host(labels::TaxonId taxon, bool is_kin) const {
  double distance = INFINITY;
  for (std::size_t host = 0; host < kHosts.size() && taxon != labels::kNone; ++host) {
    if (((tables_->host_kin[taxon] >> host & 1) != 0) == is_kin)
      distance = std::min<double>(distance, host_distances_[host]);
  }
  return distance;
}

double Posterior::share_of_holders(std::size_t column, labels::TaxonId call) const {
  double agreeing = 0;
  double others = 0;
  for (const labels::TaxonId* row : holders_) {
    if (row[column] != labels::kNone || labels_->is_of_no_strain(row, column))
      ++(row[column] == call ? agreeing : others);
  }
  return others == 0 ? 1 : agreeing / (agreeing + others);
}

// Calibration cannot teach this, since so few of its probes are rRNA. A gene for a protein may align across phyla too,
// but its changes keep to third bases.
bool Posterior::is_rrna_of_another_genus() const {
  constexpr float kLeastConservedShare = 0.4;
  constexpr float kMostWithinGenus = 0.055;  // Yarza and others 2014, doi:10.1038/nrmicro3330.
  const Likeness& nearest = *ranked_[0].likeness;
  return conserved_share_ >= kLeastConservedShare && 3 * nearest.phased < nearest.substitutions &&
         nearest.substitutions - kMostErrorsPerGap * nearest.gaps > kMostWithinGenus;
}

void Posterior::describe(std::size_t column, labels::TaxonId call, Features& features) const {
  const auto listed = std::span(ranked_).first(neighbours_.size());
  const auto called = std::ranges::find_if(listed, [&](const Ranked& each) { return row_of(each)[column] == call; });
  const double distance = (called == listed.end() ? listed.back() : *called).distance;
  const Likeness& likeness = called == listed.end() ? kNoLikeness : *called->likeness;
  const double context_distance = distance / std::max(1 - likeness.copied, 0.01F);
  // Beyond these odds a host is as good as ruled out, or in.
  const auto bounded = [](double odds) { return static_cast<float>(std::clamp(odds, -12.0, 12.0)); };
  features[kCopyOdds] = static_cast<float>(std::log2(1 + likeness.copied * scale_));
  features[kContextOdds] = static_cast<float>((1 - context_distance) * scale_);
  features[kAligned] = likeness.aligned;
  // What does not align is taken to differ as much as a copy that is just too far to be found.
  constexpr float kUnaligned = 0.3;
  const bool aligns = likeness.aligned > 0;
  // Sequence that aligns across phyla is mostly rRNA, in which 1.3% marks a species as 5% does in a genome (Kim and
  // others 2014, doi:10.1099/ijs.0.059774-0). So differences that cannot be errors count about four times there.
  constexpr float kConservedSurplus = 3;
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
  constexpr double kSecondRankWorth = 2.0;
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
