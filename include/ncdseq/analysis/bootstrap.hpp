#pragma once

#include <cmath>
#include <cstdint>

#include "ncdseq/analysis/scorecard.hpp"
#include "ncdseq/support/hash.hpp"

namespace ncdseq::analysis {

struct Bootstrap {
  std::size_t resamples = 200;
  std::uint64_t seed = 1;
};

struct Interval {
  double low = NAN;
  double high = NAN;
};

struct Intervals {
  Interval accuracy;
  Interval macro_f1;
};

/// 95% percentile intervals, from resampling the queries.
Intervals bootstrap_intervals(const Scorecard& card, const Bootstrap& bootstrap);

/// A draw from the standard normal distribution.
double draw_normal(Random& random);

}  // namespace ncdseq::analysis
