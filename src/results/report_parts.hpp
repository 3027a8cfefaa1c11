#pragma once

// The cards of a report.

#include <map>
#include <string>
#include <vector>

#include "ncdseq/analysis/distributions.hpp"
#include "ncdseq/analysis/findings.hpp"
#include "ncdseq/analysis/projection.hpp"
#include "ncdseq/analysis/scorecard.hpp"
#include "ncdseq/results/taxon_tree.hpp"
#include "results/html.hpp"

namespace ncdseq::results {

/// One sample's calls in one label column.
struct Composition {
  std::string sample;
  std::map<std::string, std::uint64_t> counts;  ///< By the names that `labels::DistinctNames` gives.
  std::uint64_t total = 0;
  std::uint64_t without_rank = 0;  ///< Calls at a lower rank, in lineages that lack this one.
};

/// The names with the largest shares over all samples.
std::vector<std::string> commonest(const std::vector<Composition>& samples, std::size_t most);

Html composition_card(const std::string& column, const Composition& composition, double min_confidence);
Html samples_cards(const std::string& column, const std::vector<Composition>& samples);
/// Every taxon with a call or a finding. `direct` is by node.
Html tree_card(const TaxonTree& tree, std::span<const std::uint64_t> direct, std::uint64_t total,
               const analysis::Findings* findings, double min_confidence);
Html findings_cards(const analysis::Findings& findings);
Html distance_card(const analysis::Distributions& distributions);
/// Nothing without confidences.
Html confidence_card(const analysis::Distributions::Column& column);
/// Coloured by the calls in `column`. Nothing without points.
Html embedding_card(const analysis::Projection& projection, const labels::Labels& labels, std::size_t column);

/// Composition beside the truth, confusion and, where there are confidences, calibration.
Html truth_cards(const analysis::Scorecard& scores);
Html class_card(const analysis::Scorecard& scores);

Html manifest_cards(const database::Catalogue& catalogue);
Html provenance_cards(const store::Provenance& provenance);

}  // namespace ncdseq::results
