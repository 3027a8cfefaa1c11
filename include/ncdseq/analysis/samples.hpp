#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ncdseq/store/result.hpp"

namespace ncdseq::analysis {

/// A result, or one sample of a feature table whose features are the result's queries.
struct Sample {
  std::string name;
  std::shared_ptr<const store::ResultReader> result;
  std::optional<std::unordered_map<std::string, std::uint64_t>> feature_reads{};

  /// How many reads a query stands for: as the feature table says, or `;size=` in its id, or else one.
  [[nodiscard]] std::uint64_t reads_of(const std::string& id) const;
};

struct SampleSources {
  std::vector<std::string> paths;
  std::vector<std::string> names{};  ///< One for each path, or none.
  std::string feature_table{};
};

/// Opens one result at a time, since each holds a catalogue.
void for_each_sample(const SampleSources& sources, const std::function<void(const Sample&)>& visit);

/// The N of `;size=N`, as VSEARCH and USEARCH write it.
std::optional<std::uint64_t> size_in(std::string_view id);
/// The id without that, as feature tables have it.
std::string_view feature_id(std::string_view id);

}  // namespace ncdseq::analysis
