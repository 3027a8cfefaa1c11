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
  kTaxdump,
  kBins,
  kQiime
};
inline constexpr auto kFormatNames =
    std::to_array<std::string_view>({"calls", "hits", "embeddings", "manifest", "kraken", "kreport", "cami-profile",
                                     "cami-binning", "krona", "table", "biom", "taxdump", "bins", "qiime"});

struct ExportOptions {
  analysis::SampleSources samples;
  Format format = Format::kCalls;
  std::string output;
  analysis::Counting counting;
  std::string column;   ///< As for `TaxonTree`.
  std::string program;  ///< With its version, for formats that record it.
};

void export_files(const ExportOptions& options);

enum class ProfileFormat { kSpecies, kBracken, kKreport, kKrona, kCamiProfile, kTable, kBiom };
inline constexpr auto kProfileFormatNames =
    std::to_array<std::string_view>({"species", "bracken", "kreport", "krona", "cami-profile", "table", "biom"});

struct ProfileOptions {
  analysis::SampleSources samples;
  ProfileFormat format = ProfileFormat::kSpecies;
  std::string output;
  bool are_amplicons = false;
  bool lists_partial = false;
  std::string program;
};

/// Finds the species of each sample.
void profile_samples(const ProfileOptions& options);

}  // namespace ncdseq::results
