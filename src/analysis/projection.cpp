#include "ncdseq/analysis/projection.hpp"

#include <cmath>
#include <numeric>

#include "ncdseq/support/hash.hpp"

namespace ncdseq::analysis {
namespace {

using Vector = std::vector<double>;

double dot(const Vector& a, const Vector& b) { return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0); }

void add(double factor, const Vector& from, Vector& to) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * from[i];
}

/// The direction in which the rows are longest, by power iteration; zero if they all are.
Vector main_direction(const std::vector<Vector>& rows) {
  constexpr int kIterations = 200;
  Vector direction(rows[0].size());
  Random random(1);
  for (double& value : direction) value = random.unit() - 0.5;
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    Vector next(direction.size());
    for (const Vector& row : rows) add(dot(row, direction), row, next);
    const double length = std::sqrt(dot(next, next));
    for (std::size_t i = 0; i < next.size(); ++i) direction[i] = length > 0 ? next[i] / length : 0;
  }
  return direction;
}

}  // namespace

Projection project_embeddings(const store::ResultReader& result, double min_confidence, std::size_t most) {
  const std::size_t width = result.shape().embedding_width;
  const std::size_t columns = result.catalogue().labels.columns.size();
  Projection projection;
  if (width == 0) return projection;
  std::vector<Vector> sample;
  Random random(1);
  result.for_each({.hits = false, .embeddings = true}, [&](calls::Rows& rows) {
    rows.withhold_below(min_confidence);
    for (std::size_t query = 0; query < rows.size(); ++query) {
      const auto embedding = std::span(rows.embeddings).subspan(query * width, width);
      if (random.below(result.shape().queries) >= most || !std::isfinite(embedding[0])) continue;
      const auto calls = std::span(rows.calls).subspan(query * columns, columns);
      projection.points.push_back({rows.ids[query], {calls.begin(), calls.end()}});
      sample.emplace_back(embedding.begin(), embedding.end());
    }
  });
  Vector mean(width);
  for (const Vector& row : sample) add(1.0 / sample.size(), row, mean);
  double variance = 0;
  for (Vector& row : sample) {
    add(-1, mean, row);
    variance += dot(row, row);
  }
  for (std::size_t axis = 0; axis < 2 && variance > 0; ++axis) {
    const Vector direction = main_direction(sample);
    for (std::size_t i = 0; i < sample.size(); ++i) {
      const double along = projection.points[i].place[axis] = dot(sample[i], direction);
      add(-along, direction, sample[i]);
      projection.explained[axis] += along * along / variance;
    }
  }
  return projection;
}

}  // namespace ncdseq::analysis
