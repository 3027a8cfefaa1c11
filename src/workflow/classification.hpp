#pragma once

#include <deque>
#include <optional>

#include "ncdseq/store/database.hpp"
#include "ncdseq/store/result.hpp"
#include "ncdseq/workflow/calibration.hpp"
#include "ncdseq/workflow/queries.hpp"

namespace ncdseq::workflow {

/// One result that a pass over the grid gives.
struct Outcome {
  Outcome(const store::Database& own_database, Calibration& own_calibration, const neighbours::Policy& policy,
          std::string output, store::Provenance made)
      : database(own_database),
        calibration(own_calibration),
        policy_number(calibration.add_policy(policy)),
        caller(database.catalogue, policy),
        path(std::move(output)),
        provenance(std::move(made)) {}

  const store::Database& database;
  Calibration& calibration;
  std::size_t policy_number;
  neighbours::Caller caller;
  std::string path;
  store::Provenance provenance;
  std::size_t view = 0;
  std::vector<neighbours::Accuracy> accuracies;
  std::optional<store::ResultWriter> writer;

  [[nodiscard]] std::size_t k() const {
    return std::min<std::uint64_t>(caller.policy().k, database.catalogue.reference_count());
  }
};

/// Feeds queries to the grid, and streams each outcome's rows to its result.
class Classification final : public cluster::GridClient {
 public:
  /// Scores against `largest`, of which the outcomes' databases are nested samples.
  Classification(QuerySet& queries, const store::Database& largest, std::deque<Outcome>& outcomes);

  [[nodiscard]] const neighbours::Gathering& gathering() const { return gathering_; }
  /// Of the checkpoint and the results together.
  [[nodiscard]] double disk_bytes() const;

  void open_results(const cluster::Workspace& workspace);
  void publish_results();

  bool next(neighbours::Query& query) override { return queries_.next(query); }
  Bytes conclude(const neighbours::Batch& batch, std::uint64_t first_query) override;
  void deliver(std::string_view conclusion) override;

 private:
  neighbours::Rows rows_of(const neighbours::Batch& batch, Outcome& outcome) const;

  QuerySet& queries_;
  std::deque<Outcome>& outcomes_;
  neighbours::Cells cells_;
  neighbours::Gathering gathering_;
};

}  // namespace ncdseq::workflow
