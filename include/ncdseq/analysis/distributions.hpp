#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <vector>

#include "ncdseq/store/result.hpp"

namespace ncdseq::analysis {

/// What can be said of a result without a truth.
struct Distributions {
  static constexpr double kDistanceStep = 0.001;
  static constexpr std::size_t kConfidenceBins = 20;

  struct Column {
    std::uint64_t called = 0;      ///< With enough confidence, at this rank or a lower one.
    double mean_confidence = NAN;  ///< Of the best guesses, as are the bins.
    std::array<std::uint64_t, kConfidenceBins> confidences{};
  };

  std::uint64_t bases = 0;
  double mean_distance = NAN;
  std::map<std::int64_t, std::uint64_t> distances;  ///< Queries, by the whole steps in their distance.
  std::vector<Column> columns;
};

Distributions measure_distributions(const store::ResultReader& result, double min_confidence);

}  // namespace ncdseq::analysis
