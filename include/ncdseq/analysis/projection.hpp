#pragma once

#include <array>
#include <vector>

#include "ncdseq/store/result.hpp"

namespace ncdseq::analysis {

/// Some queries' embeddings on their first two principal components.
struct Projection {
  struct Point {
    std::string id;
    std::vector<labels::TaxonId> calls;
    std::array<double, 2> place{};
  };
  std::vector<Point> points;
  std::array<double, 2> explained{};  ///< Shares of the variance.
};

/// Of a seeded sample of about `most` of the queries that have embeddings.
Projection project_embeddings(const store::ResultReader& result, double min_confidence, std::size_t most);

}  // namespace ncdseq::analysis
