#pragma once

// The cards of a report.

#include <map>
#include <string>
#include <vector>

#include "export/html.hpp"
#include "ncdseq/metrics/distributions.hpp"
#include "ncdseq/metrics/projection.hpp"
#include "ncdseq/metrics/scorecard.hpp"

namespace ncdseq::exports {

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
Html samples_card(const std::string& column, const std::vector<Composition>& samples);
Html distance_card(const metrics::Distributions& distributions);
/// Nothing without confidences.
Html confidence_card(const metrics::Distributions::Column& column);
/// Coloured by the calls in `column`. Nothing without points.
Html embedding_card(const metrics::Projection& projection, const labels::Labels& labels, std::size_t column);

/// Composition beside the truth, confusion and, where there are confidences, calibration.
Html truth_cards(const metrics::Scorecard& scores);
Html class_card(const metrics::Scorecard& scores);

Html manifest_cards(const reference::Catalogue& catalogue);
Html provenance_cards(const store::Provenance& provenance);

}  // namespace ncdseq::exports
