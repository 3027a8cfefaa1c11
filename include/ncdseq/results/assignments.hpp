#pragma once

// Each query's or reference's taxid, in other tools' formats.

#include <string>
#include <vector>

#include "ncdseq/results/taxon_tree.hpp"
#include "ncdseq/support/output.hpp"

namespace ncdseq::results {

/// Kraken2's per-read output.
void write_kraken(const store::ResultReader& result, const TaxonTree& tree, double min_confidence, TextOutput& out);

void write_cami_binning(const store::ResultReader& result, const TaxonTree& tree, double min_confidence,
                        const std::string& sample, TextOutput& out);

/// QIIME 2's FeatureData[Taxonomy].
void write_qiime(const store::ResultReader& result, const TaxonTree& tree, double min_confidence, TextOutput& out);

/// The files that `write_taxdump` puts into `folder`.
std::vector<std::string> taxdump_files(const std::string& folder);

/// The tree as an NCBI taxdump, with the map from the references' records to their taxids.
void write_taxdump(const database::Catalogue& catalogue, const TaxonTree& tree, const std::string& folder);

}  // namespace ncdseq::results
