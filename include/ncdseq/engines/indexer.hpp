// The side of an engine that builds a database.
#pragma once

#include "ncdseq/engines/engine.hpp"

namespace ncdseq::engines {

/// Settings of a database that only some engines have. 0 is the engine's own choice.
struct IndexLimits {
  std::uint64_t most_bytes = 0;  ///< Of the whole database.
  std::uint64_t most_shard_bases = 0;

  static IndexLimits in(const std::map<std::string, std::string>& settings);
  [[nodiscard]] std::map<std::string, std::string> settings() const;
};

/// What a build is expected to take.
struct IndexPlan {
  MemoryNeeds memory;
  std::uint64_t disk_bytes = 0;     ///< That the draft lacks.
  std::uint64_t scratch_bytes = 0;  ///< Beside the database, until it is finished.
  double core_seconds = 0;
};

/// Tasks that any rank may do, in any order. Each one's result is kept in a file.
struct IndexPass {
  std::string stage;  ///< Names the progress line.
  std::vector<Bytes> tasks;
};

class Indexer {
 public:
  virtual ~Indexer() = default;

  /// Then a reference is all of a genome's records, nothing is sampled, and the index is a model in parts. Otherwise
  /// it is each reference's compressed size.
  [[nodiscard]] virtual bool takes_whole_genomes() const = 0;
  /// The rule that was asked for, or else its own. It refuses one that its distances cannot serve.
  [[nodiscard]] virtual calls::Rule settle_rule(std::optional<calls::Rule> asked) const = 0;

  [[nodiscard]] virtual IndexPlan plan(const store::Database& draft) const = 0;
  [[nodiscard]] virtual std::size_t passes() const { return 1; }
  /// `earlier` are the sealed files of the pass before. Those of the last pass are the index, in order.
  [[nodiscard]] virtual IndexPass plan_pass(const store::Database& draft, std::size_t pass,
                                            std::span<const std::string> earlier) const = 0;
  [[nodiscard]] virtual Bytes index(const database::PackedReferences& references, std::size_t pass,
                                    std::string_view task) const = 0;

  [[nodiscard]] virtual std::shared_ptr<Engine> open(std::shared_ptr<store::Database> database,
                                                     const EngineOptions& options) const = 0;
};

std::unique_ptr<Indexer> indexer_of(database::Method method);

}  // namespace ncdseq::engines
