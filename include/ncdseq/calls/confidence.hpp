#pragma once

#include <span>
#include <vector>

#include "ncdseq/calls/features.hpp"
#include "ncdseq/support/fields.hpp"

namespace ncdseq::calls {

/// A call whose truth is known.
struct Trial {
  Features features;
  float weight;  ///< The trials of one independent query weigh 1 together.
  float right;   ///< 0 or 1.
};

/// The probability that a call in one column is right: a logistic regression on a bent line of each feature.
class ConfidenceModel {
 public:
  ConfidenceModel() = default;
  /// Without trials it answers one half.
  explicit ConfidenceModel(std::span<const Trial> trials);

  [[nodiscard]] double operator()(const Features& features) const;

 private:
  /// A feature, clamped to a range and standardised. It is flat beyond the trials, so nothing is extrapolated.
  struct Term {
    std::size_t feature;
    double low;
    double high;
    double mean = 0;
    double scale = 1;
    double penalty = 0;

    [[nodiscard]] double operator()(const Features& features) const {
      return (std::min(std::max<double>(features[feature], low), high) - mean) * scale;
    }
  };

  void choose_terms(std::span<const Trial> trials);
  void fit(std::span<const Trial> trials);

  std::vector<Term> terms_;
  std::vector<double> coefficients_;  // One for each term, and the intercept.

 public:
  NCDSEQ_FIELDS(terms_, coefficients_)
};

}  // namespace ncdseq::calls
