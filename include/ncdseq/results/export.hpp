#pragma once

#include <array>
#include <string>
#include <vector>

#include "ncdseq/analysis/call_counts.hpp"

namespace ncdseq::results {

enum class Format {
  kCalls,
  kHits,
  kEmbeddings,
  kManifest,
  kKraken,
  kKreport,
  kCamiProfile,
  kCamiBinning,
  kKrona,
  kTable,
  kBiom,
  kTaxdump
};
inline constexpr auto kFormatNames =
    std::to_array<std::string_view>({"calls", "hits", "embeddings", "manifest", "kraken", "kreport", "cami-profile",
                                     "cami-binning", "krona", "table", "biom", "taxdump"});

struct ExportOptions {
  std::vector<std::string> paths;
  Format format = Format::kCalls;
  std::string output;
  analysis::Counting counting;
  std::string column;                ///< As for `TaxonTree`.
  std::vector<std::string> samples;  ///< One name a path, or none.
  std::string program;               ///< With its version, for formats that record it.
};

void export_files(const ExportOptions& options);

}  // namespace ncdseq::results
