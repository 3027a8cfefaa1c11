// What `--compressor auto` chooses.
#pragma once

#include <optional>
#include <string>

#include "ncdseq/database/catalogue.hpp"
#include "ncdseq/pipeline/options.hpp"

namespace ncdseq::pipeline {

struct CompressorChoice {
  database::Method method;
  std::string reason;  ///< Empty if the user chose.
};

/// The compressor, if the options alone decide it.
std::optional<database::Method> known_compressor(const ReferenceOptions& options);

CompressorChoice choose_compressor(const ReferenceOptions& options, const database::Catalogue& catalogue,
                                   std::optional<std::uint64_t> median_query_length);

/// The choice for the references that an earlier `output` lists, so that a finished run is known without reading them.
/// Nothing if neither that nor the options make it.
std::optional<database::Method> compressor_behind(const std::string& output, const ReferenceOptions& options,
                                                  std::optional<std::uint64_t> median_query_length);

}  // namespace ncdseq::pipeline
