// What a rank does with a chunk of queries: it parses it, cuts it into pieces, gathers evidence, and concludes it.
#pragma once

#include <mutex>

#include "ncdseq/engines/engine.hpp"
#include "ncdseq/runtime/grid.hpp"
#include "ncdseq/sequence/extent.hpp"

namespace ncdseq::pipeline {

/// What a chunk is concluded into. See conclusions.hpp.
enum class Product : std::uint8_t { kRows, kGuesses, kExaminedCalls, kDistances };

/// One way of calling.
struct CallSpec {
  std::uint64_t engine = 0;  ///< Among the job's: the one that is scored, or a sample nested in it.
  calls::Policy policy;
  calls::Calibrations calibrations{};
  NCDSEQ_FIELDS(engine, policy, calibrations)
};

/// Which of the probes' calls are examined: all in the lineage, and one in `stride` in the columns that stand alone.
struct Thinning {
  std::uint64_t stride = 1;
  std::uint64_t views = 1;  ///< Any further ones repeat these, and are thinned alike.
};

/// All that a rank needs to know of a grid.
struct GridJob {
  Product product = Product::kRows;
  std::vector<CallSpec> calls{};
  /// Without files, a chunk holds the queries themselves.
  sequence::QueryFiles files{};
  /// As in `EvidenceSpec`. Rows have a view for each nested sample instead.
  std::vector<std::vector<std::uint32_t>> view_keys{{}};
  std::uint64_t thrift = 0;
  Thinning thinning{};
  NCDSEQ_FIELDS(product, calls, files, view_keys, thrift, thinning)
};

/// What rank 0 keeps at hand of a chunk.
struct ChunkSummary {
  std::uint64_t queries = 0;
  std::uint64_t id_bytes = 1;  ///< Of the longest id.
  std::vector<sequence::Extent> extents;
  NCDSEQ_FIELDS(queries, id_bytes, extents)
};

/// Why a chunk was deferred.
struct Obstacle {
  std::string fault;  ///< In the text of this lane, whose record only a reader from the start can number.
  std::uint64_t lane = 0;
  std::vector<calls::QueryClass> uncalibrated{};
  NCDSEQ_FIELDS(fault, lane, uncalibrated)
};

/// The first is the one that is scored.
using Engines = std::vector<std::shared_ptr<engines::Engine>>;

/// Has the engine distil the query, unless it has.
void distil(const engines::Engine& engine, calls::Query& query);

/// The class in which a query is calibrated, unless nothing is: references without labels give no confidence.
std::optional<calls::QueryClass> class_of(const engines::Engine& engine, calls::MateLengths mates);

class ChunkScorer final : public runtime::GridWork {
 public:
  ChunkScorer(Engines engines, GridJob job);

  [[nodiscard]] const runtime::CostModel& costs() const override { return engine(); }
  /// Of `sequence::Portion`s, or of queries.
  std::unique_ptr<runtime::OpenChunk> open(std::string_view description) override;
  /// Scores and concludes queries on this thread, as one chunk.
  Bytes score_at_once(std::vector<calls::Query> queries);

  /// Its calibrations and thrift may change while no grid runs.
  [[nodiscard]] GridJob& job() { return job_; }
  [[nodiscard]] const GridJob& job() const { return job_; }
  /// For the other ranks.
  [[nodiscard]] Bytes describe_job() const;
  [[nodiscard]] const engines::Engine& engine() const { return *engines_[0]; }
  [[nodiscard]] const std::shared_ptr<engines::Engine>& engine_of(const CallSpec& call) const {
    return engines_[call.engine];
  }
  [[nodiscard]] const calls::EvidenceSpec& evidence_spec() const { return evidence_spec_; }
  [[nodiscard]] calls::RowShape shape_of(std::size_t call) const { return callers_[call]->shape(); }
  /// About what a query takes while its chunk is concluded.
  [[nodiscard]] std::uint64_t conclusion_bytes() const;
  /// The view that a call's rows come from.
  [[nodiscard]] std::size_t view_of(std::size_t call) const { return views_[call]; }

  /// Each thread's are made when it first needs them.
  engines::Scorer& scorer_of(std::size_t thread);
  std::span<const std::unique_ptr<calls::Caller>> callers_of(std::size_t thread);

 private:
  struct Tools {
    std::unique_ptr<engines::Scorer> scorer;
    std::vector<std::unique_ptr<calls::Caller>> callers;
  };
  Tools& tools_of(std::size_t thread);
  void require_calibrations(const std::vector<calls::Query>& queries) const;

  Engines engines_;
  GridJob job_;
  std::vector<std::unique_ptr<calls::Caller>> callers_;
  std::vector<std::size_t> views_;
  calls::EvidenceSpec evidence_spec_;
  std::mutex mutex_;
  std::map<std::size_t, Tools> tools_;
};

inline constexpr const char* kGridService = "grid";
/// A rank keeps its engines from one grid to the next, so that samples share them.
runtime::Services::mapped_type chunk_service(
    const std::function<std::shared_ptr<engines::Engine>(const engines::EngineSpec&)>& open_engine);

}  // namespace ncdseq::pipeline
