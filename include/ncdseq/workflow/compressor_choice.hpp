// What `--compressor auto` chooses.
#pragma once

#include <optional>
#include <string>

#include "ncdseq/reference/catalogue.hpp"
#include "ncdseq/workflow/options.hpp"

namespace ncdseq::workflow {

struct CompressorChoice {
  distance::Method method;
  std::string reason;  ///< Empty if the user chose.
};

/// The compressor, if the options alone decide it.
std::optional<distance::Method> known_compressor(const ReferenceOptions& options);

CompressorChoice choose_compressor(const ReferenceOptions& options, const reference::Catalogue& catalogue,
                                   std::optional<std::uint64_t> median_query_length);

/// The choice for the references that an earlier `output` lists, so that a finished run is known without reading them.
/// Nothing if neither that nor the options make it.
std::optional<distance::Method> compressor_behind(const std::string& output, const ReferenceOptions& options,
                                                  std::optional<std::uint64_t> median_query_length);

}  // namespace ncdseq::workflow
