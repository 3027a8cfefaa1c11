#pragma once

#include <span>
#include <unordered_map>

#include "ncdseq/analysis/samples.hpp"

namespace ncdseq::analysis {

/// A sample's reads, each with the hits that most of it lines up with.
class AlignedReads {
 public:
  /// References with one `species` label. A reference without one stands alone.
  struct Species {
    std::string name;
    labels::TaxonId taxon;  ///< Its lowest rank, down to species.
    labels::TaxonId genus;
  };
  struct Reference : store::HitReferences::Reference {
    std::uint32_t species;
  };
  struct Hit {
    std::uint32_t species;
    std::uint32_t reference;  ///< Its place among `references`.
    Range bases;              ///< Along the reference.
    double divergence;
    bool is_nearest;  ///< It ties with the first.
  };
  struct Read {
    std::uint64_t copies;
    bool is_sure_of_species;    ///< Or the references have no such column.
    labels::TaxonId genus;      ///< That it is confidently called to.
    std::span<const Hit> hits;  ///< Nearest first, and perhaps none.
  };

  /// The sample must outlive it.
  explicit AlignedReads(const Sample& sample);

  void for_each(const std::function<void(const Read&)>& visit);

  // Those among the hits so far.
  [[nodiscard]] const std::vector<Species>& species() const { return species_; }
  [[nodiscard]] const std::vector<Reference>& references() const { return references_; }
  /// Whether the references are genes, such as 16S, and not genomes.
  [[nodiscard]] bool are_genes() const { return known_.are_genes(); }

 private:
  std::uint32_t place_of(std::uint64_t number);
  void gather_hits(const calls::Rows& rows, std::size_t query);

  const Sample& sample_;
  const labels::Labels& labels_;
  std::optional<std::size_t> species_column_;
  std::optional<std::size_t> genus_column_;
  store::HitReferences known_;
  std::vector<Species> species_;
  std::vector<Reference> references_;
  std::vector<std::uint32_t> reference_places_;  // By number, plus one.
  std::unordered_map<labels::TaxonId, std::uint32_t> species_places_;
  std::vector<Hit> hits_;
};

}  // namespace ncdseq::analysis
