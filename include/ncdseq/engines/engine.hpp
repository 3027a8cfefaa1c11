// The one interface behind which gzip, `dna` and the network sit. An engine cuts queries into pieces, turns tiles of
// them into evidence, says what that costs, and knows how its evidence becomes calls.
#pragma once

#include <memory>

#include "ncdseq/calls/calibration.hpp"
#include "ncdseq/engines/neural/tokens.hpp"
#include "ncdseq/runtime/tiling.hpp"
#include "ncdseq/store/database.hpp"

namespace ncdseq::engines {

enum class Device { kCpu, kCuda };

/// How a neural model classifies.
struct NetworkOptions {
  neural::Mode mode = neural::Mode::kChunked;
  std::uint64_t stride = 100;
  bool keeps_embeddings = true;
  Device device = Device::kCpu;

  bool operator==(const NetworkOptions&) const = default;
};

struct EngineOptions {
  bool both_strands = true;
  bool wants_forward_too = false;  ///< See `Engine::keeps_forward`.
  NetworkOptions network{};

  bool operator==(const EngineOptions&) const = default;
};

/// All that another rank needs to open the same engine.
struct EngineSpec {
  std::string path;
  std::uint64_t digest = 0;
  EngineOptions options;
  NCDSEQ_FIELDS(path, digest, options)

  bool operator==(const EngineSpec&) const = default;
};

struct MemoryNeeds {
  std::uint64_t rank_bytes = 0;
  std::uint64_t thread_bytes = 0;
  std::uint64_t node_bytes = 0;  ///< Mapped, and so shared by the ranks of a node.
  std::size_t most_threads = SIZE_MAX;
  /// Where the database is read from disk again for each tile, how many bases a tile should have. Otherwise 0.
  std::uint64_t streamed_bases = 0;
};

/// How a class of queries is calibrated.
struct ProbeDesign {
  std::size_t probes = 0;
  std::size_t decoy_every = 0;
  double most_substitutions = 0;  ///< For each base.
  /// The assumed shares of real queries that the references have, of which they have the genus, and of new genera.
  std::array<double, 3> novelty_weights{0.2, 0.25, 0.45};
  /// Raise it whenever probes, views, features or models change, so that older files' calibrations are passed over.
  int revision = 1;
};

/// What a probe stands for, if not for the organism that it was cut from.
struct ProbeOrigin {
  bool is_sister = false;             ///< Another species of its genus.
  std::optional<std::size_t> host{};  ///< Among `calls::kHosts`.
};

/// One thread's, which keeps its memory between tiles.
class Scorer {
 public:
  virtual ~Scorer() = default;
  /// Fills the empty evidence of a tile, in which each piece owns its sums. The pieces come longest first.
  virtual void score(std::span<const calls::PieceText> pieces, Range columns, const calls::EvidenceSpec& evidence_spec,
                     calls::Evidence& evidence) = 0;
  /// Once a batch's evidence covers every column, readies it for calls on the queries from `first_query` on. Returns
  /// where they end, which is where the next call starts.
  virtual std::size_t weigh(calls::Batch& batch, std::size_t /*first_query*/,
                            const calls::EvidenceSpec& /*evidence_spec*/) {
    return batch.queries().size();
  }
};

/// A grid's rows are pieces of queries, and its columns the references, or rounds of shards of them. Threads share an
/// engine.
class Engine : public runtime::CostModel {
 public:
  Engine(std::shared_ptr<store::Database> database, const EngineOptions& options)
      : database_(std::move(database)), options_(options) {}

  [[nodiscard]] store::Database& database() const { return *database_; }
  [[nodiscard]] const database::Catalogue& catalogue() const { return database_->catalogue; }
  [[nodiscard]] const EngineOptions& options() const { return options_; }
  [[nodiscard]] EngineSpec spec() const { return {database_->layout.path, database_->layout.digest, options_}; }

  // Classifying.
  /// Takes out of a query what is no evidence. Returns how many bases each mate has that are.
  virtual calls::MateLengths distil(std::vector<std::string>& mates) const { return calls::lengths_of(mates); }
  /// Appends the pieces of a query whose mates have these lengths. A probe may have many, for a long query's windows.
  virtual void cut(std::span<const std::uint32_t> mates, std::vector<calls::Piece>& pieces) const = 0;
  /// `thrift` is a place in `memory_needs`.
  [[nodiscard]] virtual std::unique_ptr<Scorer> make_scorer(std::size_t thrift) const = 0;
  [[nodiscard]] virtual std::unique_ptr<calls::Caller> make_caller(const calls::Policy& policy) const;

  // Planning.
  [[nodiscard]] Range columns() const override { return {0, catalogue().reference_count()}; }
  /// Of each way in which it can work, from the fastest to the most thrifty, with its shards spread over so many nodes.
  [[nodiscard]] virtual std::vector<MemoryNeeds> memory_needs(std::size_t nodes) const = 0;
  /// What a piece's matches usually take, in each view.
  [[nodiscard]] virtual std::uint64_t match_bytes() const { return 0; }
  /// Chunks with fewer rows would be scored slowly.
  [[nodiscard]] virtual std::uint64_t least_chunk_rows() const = 0;
  /// What a chunk's queries and evidence should take, where there is room.
  [[nodiscard]] virtual std::uint64_t chunk_bytes() const { return 16 << 20; }
  /// Timed briefly on `examples`, if there are any.
  [[nodiscard]] virtual double seconds_per_cost(std::span<const calls::PieceText> examples) const = 0;
  /// "10,000 references (balanced, 126 bases each, gzip)".
  [[nodiscard]] virtual std::string describe() const;
  /// What the grid's cells are called.
  [[nodiscard]] virtual std::string unit() const { return "pairs"; }
  /// Warns if queries of this median length suit it badly.
  virtual void check_length(std::uint64_t /*median*/) const {}
  /// What a user could do to make it faster, if anything.
  [[nodiscard]] virtual std::string advice() const { return {}; }
  /// For a result's provenance.
  [[nodiscard]] virtual std::map<std::string, std::string> notes() const { return {}; }

  // Calibrating. An engine that gives its own probabilities has no classes.
  [[nodiscard]] virtual std::optional<calls::QueryClass> class_of(calls::MateLengths /*mates*/) const {
    return std::nullopt;
  }
  /// Those that `build` calibrates.
  [[nodiscard]] virtual std::vector<calls::QueryClass> usual_classes() const { return {}; }
  [[nodiscard]] virtual ProbeDesign probe_design(calls::QueryClass /*query_class*/) const { return {}; }
  /// Changes a piece of a reference as real queries differ from one, beyond `most_substitutions`.
  virtual ProbeOrigin vary_probe(std::string& /*bases*/, Random& /*random*/) const { return {}; }
  /// Whether the second half of an `EvidenceSpec`'s views takes the forward strand's own distances.
  [[nodiscard]] virtual bool keeps_forward() const { return false; }

 private:
  std::shared_ptr<store::Database> database_;
  EngineOptions options_;
};

/// Of a database, which may still be a draft if nothing is scored.
std::shared_ptr<Engine> open_engine(std::shared_ptr<store::Database> database, const EngineOptions& options);
std::shared_ptr<Engine> open_model(const std::string& path, const EngineOptions& options);
/// Of either. `is_checked_elsewhere` is as for `store::open_database`.
std::shared_ptr<Engine> open_file(const std::string& path, const EngineOptions& options, bool is_checked_elsewhere);
/// On another rank. It refuses a file that is no longer the one described.
std::shared_ptr<Engine> open_engine(const EngineSpec& spec);

/// What a rank takes to hold a catalogue, and the program itself.
std::uint64_t catalogue_bytes(std::uint64_t records, std::uint64_t segments);
std::uint64_t catalogue_bytes(const database::Catalogue& catalogue);

}  // namespace ncdseq::engines
