#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "ncdseq/calls/batch.hpp"
#include "ncdseq/calls/clades.hpp"
#include "ncdseq/calls/election.hpp"
#include "ncdseq/calls/features.hpp"
#include "ncdseq/calls/hosts.hpp"
#include "ncdseq/calls/priors.hpp"

namespace ncdseq::calls {

/// T for a query of this many known bases: a species weighs 2^(-bits / T), by its nearest reference.
double temperature(std::uint64_t query_length);

/// Turns a query's matches and its distances to the clades into voters, and says how far they can be trusted. See
/// docs/dna-compressor.md.
class Posterior {
 public:
  /// The catalogue must outlive it.
  Posterior(const database::Catalogue& catalogue, const Grouping& species, const Clades& clades);

  /// The classes of the top rank, if they are few enough to keep a share for each.
  [[nodiscard]] const std::vector<labels::TaxonId>& top_classes() const { return top_classes_; }

  /// The rest describes the query weighed last.
  void weigh(const Batch& batch, std::size_t query, std::size_t view);

  [[nodiscard]] std::span<const Voter> voters() const { return voters_; }
  /// The nearest species, in order.
  [[nodiscard]] std::span<const Neighbour> neighbours() const { return neighbours_; }
  /// The share of all weight that each of `top_classes` has.
  void top_shares(std::vector<float>& shares) const;
  /// The class that wins the top rank; none if there is no lineage.
  [[nodiscard]] labels::TaxonId top_class() const;

  /// The distance of the nearest host that belongs to `taxon`, or that does not. Infinite if there is none.
  [[nodiscard]] double nearest_host(labels::TaxonId taxon, bool is_kin) const;
  /// Fills the features that are the posterior's own.
  void describe(std::size_t column, labels::TaxonId call, Features& features) const;
  /// Under 1 if species with other labels hold the query's sequence too: the share of its holders that have this one.
  [[nodiscard]] double share_of_holders(std::size_t column, labels::TaxonId call) const;
  /// Whether the query is rRNA that differs from the nearest reference's more than members of a genus do.
  [[nodiscard]] bool is_rrna_of_another_genus() const;

 private:
  struct Species {
    const labels::TaxonId* row;
    Prior prior;
  };
  /// A clade votes as its representative does, with the priors of all the species that it stands for.
  struct CladeVoter {
    const labels::TaxonId* row;
    double prior;
  };
  /// What all threads share.
  struct Tables {
    std::vector<Species> species;
    std::vector<std::uint32_t> species_of_reference;
    std::vector<std::uint32_t> species_of_clade;
    std::vector<CladeVoter> clades;
    std::vector<std::uint8_t> host_kin;  ///< For each taxon, a bit for each host that belongs to it.
  };
  /// A species, by its nearest reference.
  struct Ranked {
    float distance;
    float context_distance;
    std::uint32_t species;
    const Likeness* likeness;
  };

  static Tables make_tables(const database::Catalogue& catalogue, const Grouping& species, const Clades& clades);
  [[nodiscard]] float handicap_of(std::uint32_t species) const {
    return static_cast<float>(tables_->species[species].prior.handicap / scale_);
  }
  [[nodiscard]] const labels::TaxonId* row_of(const Ranked& ranked) const {
    return tables_->species[ranked.species].row;
  }
  void rank_species(std::span<const Nearness::Copied> copied, std::span<const float> clades);
  void find_holders();
  void gather_voters(std::span<const float> clades);
  void sum_top_ranks();
  /// The logarithm of the weight of a distance, over the nearest's.
  [[nodiscard]] double odds_of(double distance) const { return (ranked_[0].distance - distance) * scale_; }

  const labels::Labels* labels_;
  std::shared_ptr<const Tables> tables_;
  std::vector<std::size_t> top_ranks_;
  std::vector<labels::TaxonId> top_classes_;

  double scale_ = 0;  // From distances to odds.
  std::array<float, kHosts.size()> host_distances_{};
  std::vector<Ranked> ranked_;                // All that have a match, and the nearest others.
  std::vector<std::uint32_t> ranked_places_;  // Of each species, plus one. All 0 between queries.
  std::vector<Neighbour> neighbours_;
  std::vector<const labels::TaxonId*> holders_;
  float conserved_share_ = 0;  // That aligns to another phylum too.
  std::vector<Voter> voters_;
  double total_ = 0;
  std::vector<double> taxon_weights_;  // Of the top two ranks, at the taxon plus one.
};

}  // namespace ncdseq::calls
