#include "ncdseq/calls/confidence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ncdseq::calls {
namespace {

// Ridge penalties. A few hundred queries can support a slope for each feature, and only gentle bends in it.
constexpr double kSlopePenalty = 0.3;
constexpr double kBendPenalty = 2;
constexpr double kInterceptPenalty = 0.01;
constexpr std::array kBendQuantiles{0.4, 0.8};
constexpr int kMostSteps = 25;

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

/// Solves `matrix` x = `vector` in place by Cholesky's method, reading only the lower triangle.
void solve(std::vector<double>& matrix, std::vector<double>& vector) {
  const std::size_t n = vector.size();
  for (std::size_t i = 0; i < n; ++i) {
    double* row = &matrix[i * n];
    for (std::size_t j = 0; j <= i; ++j) {
      const double rest = row[j] - std::inner_product(row, row + j, &matrix[j * n], 0.0);
      row[j] = i == j ? std::sqrt(rest) : rest / matrix[j * n + j];
    }
    vector[i] = (vector[i] - std::inner_product(row, row + i, vector.begin(), 0.0)) / row[i];
  }
  for (std::size_t i = n; i-- > 0;) {
    vector[i] /= matrix[i * n + i];
    for (std::size_t j = 0; j < i; ++j) vector[j] -= matrix[i * n + j] * vector[i];
  }
}

constexpr std::size_t kTrialsAtOnce = 8;

/// Adds each of the `rows` times itself and its weight to a lower triangle, which is read and written once for them
/// all.
void add_outer_products(const double* __restrict rows, const std::array<double, kTrialsAtOnce>& weights, std::size_t n,
                        double* __restrict matrix) {
  for (std::size_t i = 0; i < n; ++i) {
    std::array<double, kTrialsAtOnce> factors{};
    for (std::size_t t = 0; t < kTrialsAtOnce; ++t) factors[t] = weights[t] * rows[t * n + i];
    for (std::size_t j = 0; j <= i; ++j) {
      double sum = 0;
      for (std::size_t t = 0; t < kTrialsAtOnce; ++t) sum += factors[t] * rows[t * n + j];
      matrix[i * n + j] += sum;
    }
  }
}

}  // namespace

ConfidenceModel::ConfidenceModel(std::span<const Trial> trials) {
  if (!trials.empty()) choose_terms(trials);
  coefficients_.resize(terms_.size() + 1);
  fit(trials);
}

void ConfidenceModel::choose_terms(std::span<const Trial> trials) {
  std::vector<float> values(trials.size());
  const auto count = static_cast<double>(trials.size());
  for (std::size_t feature = 0; feature < kFeatureCount; ++feature) {
    std::transform(trials.begin(), trials.end(), values.begin(),
                   [&](const Trial& trial) { return trial.features[feature]; });
    std::sort(values.begin(), values.end());
    std::vector<double> starts{values.front()};
    for (const double quantile : kBendQuantiles) starts.push_back(values[static_cast<std::size_t>(quantile * count)]);
    starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
    for (const double start : starts) {
      if (start >= values.back()) break;
      Term term{feature, start, values.back()};
      double sum = 0;
      double squares = 0;
      for (const Trial& trial : trials) sum += term(trial.features);
      term.mean = sum / count;
      for (const Trial& trial : trials) squares += term(trial.features) * term(trial.features);
      term.scale = std::sqrt(count / squares);
      term.penalty = start == starts.front() ? kSlopePenalty : kBendPenalty;
      terms_.push_back(term);
    }
  }
}

// Newton's method. The penalties keep it convex and finite even where every trial is right.
void ConfidenceModel::fit(std::span<const Trial> trials) {
  const std::size_t n = coefficients_.size();
  std::vector<double> inputs;
  for (const Trial& trial : trials) {
    for (const Term& term : terms_) inputs.push_back(term(trial.features));
    inputs.push_back(1);
  }
  inputs.resize(inputs.size() + kTrialsAtOnce * n);
  for (int iteration = 0; iteration < kMostSteps; ++iteration) {
    std::vector<double> step(n);
    std::vector<double> curvature(n * n);
    for (std::size_t i = 0; i < n; ++i) {
      curvature[i * n + i] = i < terms_.size() ? terms_[i].penalty : kInterceptPenalty;
      step[i] = -curvature[i * n + i] * coefficients_[i];
    }
    for (std::size_t first = 0; first < trials.size(); first += kTrialsAtOnce) {
      const double* const block = &inputs[first * n];
      std::array<double, kTrialsAtOnce> variances{};
      for (std::size_t t = 0; t < std::min(kTrialsAtOnce, trials.size() - first); ++t) {
        const Trial& trial = trials[first + t];
        const double* const x = block + t * n;
        const double chance = logistic(std::inner_product(x, x + n, coefficients_.begin(), 0.0));
        for (std::size_t i = 0; i < n; ++i) step[i] += trial.weight * (trial.right - chance) * x[i];
        variances[t] = trial.weight * chance * (1 - chance);
      }
      add_outer_products(block, variances, n, curvature.data());
    }
    solve(curvature, step);
    const double length = std::sqrt(std::inner_product(step.begin(), step.end(), step.begin(), 0.0));
    for (std::size_t i = 0; i < n; ++i) coefficients_[i] += step[i] / std::max(1.0, length / 2);
    if (length < 1e-2) break;
  }
}

double ConfidenceModel::operator()(const Features& features) const {
  double sum = coefficients_.back();
  for (std::size_t i = 0; i < terms_.size(); ++i) sum += coefficients_[i] * terms_[i](features);
  return logistic(sum);
}

}  // namespace ncdseq::calls
