#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "ncdseq/neighbours/accuracy.hpp"
#include "ncdseq/neighbours/confidence.hpp"
#include "ncdseq/store/database.hpp"
#include "ncdseq/workflow/run.hpp"

namespace ncdseq::workflow {

/// Queries whose calls are about as sure as each other's. Each class is calibrated apart, so that a query's confidence
/// does not depend on what other queries there are.
struct QueryClass {
  std::uint32_t pieces = 1;
  std::uint32_t length = 0;  ///< Of a piece; 0 means a whole reference.
  auto operator<=>(const QueryClass&) const = default;
};

/// For a query whose mates have these lengths.
QueryClass class_of(const store::Database& database, std::uint64_t first_length, std::uint64_t second_length);

/// Gives calls their confidence, learnt from the references alone: pieces of them are classified with themselves, their
/// genera and their labels held out. References without labels give none.
class Calibration {
 public:
  /// `database` must outlive it.
  explicit Calibration(const store::Database& database) : database_(database) {}

  [[nodiscard]] const store::Database& database() const { return database_; }

  /// Returns the number by which `add_confidences` knows the policy. All are added before the first `learn`.
  std::size_t add_policy(const neighbours::Policy& policy);

  /// What `learn` would score.
  [[nodiscard]] cluster::Load load(const std::set<QueryClass>& classes, bool both_strands) const;
  /// Calibrates those of `classes` that are new. `scoring` and `plan` are those of the run's own queries.
  void learn(cluster::Farm& farm, const cluster::Workspace& workspace, const distance::Scoring& scoring,
             const cluster::GridPlan& plan, const std::set<QueryClass>& classes);

  [[nodiscard]] std::vector<neighbours::Accuracy> accuracies(std::size_t policy, QueryClass query_class) const {
    return accuracies_.contains(query_class) ? accuracies_.at(query_class)[policy]
                                             : std::vector<neighbours::Accuracy>();
  }
  /// Appends one for each of the verdict's calls. It never rises down the lineage.
  void add_confidences(std::size_t policy, QueryClass query_class, const neighbours::Verdict& verdict,
                       std::vector<float>& out) const;

 private:
  [[nodiscard]] bool needs(QueryClass query_class) const {
    return !database_.catalogue.labels.from_ids && !models_.contains(query_class);
  }

  /// The trials that the database keeps, if they are those of every policy.
  [[nodiscard]] const std::vector<std::vector<neighbours::Trial>>* kept(QueryClass query_class,
                                                                        bool both_strands) const;

  const store::Database& database_;
  std::vector<neighbours::Policy> policies_;
  std::map<QueryClass, std::vector<std::vector<neighbours::Accuracy>>> accuracies_;
  std::map<QueryClass, std::vector<neighbours::ConfidenceModel>> models_;  // At [policy * columns + column].
};

/// The pairs that `calibrate_ahead` would score, or 0 if that is not worth it: a run is quick, or a build too slow.
std::uint64_t pairs_to_calibrate_ahead(const store::Database& database);

/// Classifies the probes of the usual run, on either choice of strands, and keeps their trials in a complete database.
/// Few queries then need not wait for many probes.
void calibrate_ahead(cluster::Farm& farm, const Run& run, store::Database& database);

}  // namespace ncdseq::workflow
