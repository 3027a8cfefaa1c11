#include "metrics/mixture.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

namespace ncdseq::metrics {
namespace {

/// A new genome may look like another class all along, so no query rules a class out by more than this.
constexpr double kLeastLikelihood = 0.01;
constexpr int kMostRounds = 2000;
constexpr double kSettled = 1e-6;

/// Keeps a few leading bits, so that millions of queries fall into far fewer kinds.
float coarse(double likelihood) {
  constexpr std::uint32_t kDropped = (1U << 21) - 1;
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(static_cast<float>(likelihood)) + kDropped / 2) &
                              ~kDropped);
}

}  // namespace

Mixture::Mixture(const store::ResultReader& result, bool by_bases)
    : classes_(result.shape().top_classes), shares_(classes_.size(), 1) {
  if (classes_.empty()) return;
  const std::size_t width = classes_.size();
  std::map<std::vector<float>, double> kinds;
  result.for_each({.ids = false, .hits = false}, [&](const neighbours::Rows& rows) {
    const auto all = likelihoods(rows);
    std::vector<float> kind(width);
    for (std::size_t query = 0; query < rows.size(); ++query) {
      std::transform(&all[query * width], &all[query * width] + width, kind.begin(), coarse);
      kinds[kind] += by_bases ? static_cast<double>(rows.length(query)) : 1;
    }
  });
  std::vector<double> query(width);
  for (int round = 0; round < kMostRounds; ++round) {
    // One query's worth for each class keeps a tiny sample from ruling any out.
    std::vector<double> amounts(width, 1);
    for (const auto& [kind, amount] : kinds) {
      query.assign(kind.begin(), kind.end());
      weigh(query);
      for (std::size_t top = 0; top < width; ++top) amounts[top] += amount * query[top];
    }
    const double total = std::accumulate(amounts.begin(), amounts.end(), 0.0);
    double change = 0;
    for (std::size_t top = 0; top < width; ++top)
      change += std::abs(amounts[top] / total - std::exchange(shares_[top], amounts[top] / total));
    if (change < kSettled) break;
  }
}

std::vector<double> Mixture::likelihoods(const neighbours::Rows& rows) const {
  std::vector<double> all(rows.top_shares.begin(), rows.top_shares.end());
  for (std::size_t first = 0; first < all.size(); first += classes_.size()) {
    const auto query = std::span(all).subspan(first, classes_.size());
    const auto [least, most] = std::minmax_element(query.begin(), query.end());
    // Repeats and unknown bases tie under every reference: they stay unclassified.
    const bool has_evidence = *most > 1.001 * *least;
    for (double& likelihood : query) likelihood = has_evidence ? likelihood + kLeastLikelihood : 0;
  }
  return all;
}

void Mixture::weigh(std::span<double> query) const {
  const double total = std::inner_product(query.begin(), query.end(), shares_.begin(), 0.0);
  for (std::size_t top = 0; top < query.size() && total > 0; ++top) query[top] *= shares_[top] / total;
}

std::vector<double> Mixture::memberships(const neighbours::Rows& rows) const {
  auto all = likelihoods(rows);
  for (std::size_t first = 0; first < all.size(); first += classes_.size())
    weigh(std::span(all).subspan(first, classes_.size()));
  return all;
}

}  // namespace ncdseq::metrics
