#pragma once

#include <array>
#include <span>
#include <string>

#include "ncdseq/database/catalogue.hpp"
#include "ncdseq/store/provenance.hpp"

namespace ncdseq::results {

enum class MatrixFormat { kHdf5, kTsv, kPhylip, kRelaxedPhylip };
inline constexpr auto kMatrixFormatNames = std::to_array<std::string_view>({"hdf5", "tsv", "phylip", "phylip-relaxed"});

/// Where a PHYLIP file's shortened names are listed with their ids.
inline std::string phylip_names_path(const std::string& path) { return path + ".names.tsv"; }

/// `distances` has a row for each reference as the query. Tree builders need a metric, so PHYLIP alone gets the mean of
/// the two directions and a zero diagonal.
void write_matrix(const database::Catalogue& catalogue, const store::Provenance& provenance,
                  std::span<const double> distances, MatrixFormat format, const std::string& path);

}  // namespace ncdseq::results
