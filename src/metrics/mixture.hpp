#pragma once

#include <vector>

#include "ncdseq/store/result.hpp"

namespace ncdseq::metrics {

/// The shares of the top-level classes in a sample, by expectation-maximisation over all of its queries' evidence.
/// Calls assume that the classes are equally likely, which in a lopsided sample would invent the rare ones.
class Mixture {
 public:
  /// A result without top classes gives a mixture of none.
  Mixture(const store::ResultReader& result, bool by_bases);

  /// For each query and top class, the chance that it belongs there. All are 0 for a query without evidence.
  [[nodiscard]] std::vector<double> memberships(const neighbours::Rows& rows) const;

 private:
  [[nodiscard]] std::vector<double> likelihoods(const neighbours::Rows& rows) const;
  /// Turns one query's likelihoods into memberships.
  void weigh(std::span<double> query) const;

  const std::vector<labels::TaxonId>& classes_;
  std::vector<double> shares_;
};

}  // namespace ncdseq::metrics
