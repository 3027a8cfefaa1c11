// The side of an engine that builds a database.
#pragma once

#include "ncdseq/engines/engine.hpp"

namespace ncdseq::engines {

struct IndexPlan {
  std::vector<Range> ranges;  ///< Of references, one task each.
  bool tasks_are_parallel = false;
  MemoryNeeds memory;
  std::uint64_t disk_bytes = 0;  ///< That the draft lacks.
};

class Indexer {
 public:
  virtual ~Indexer() = default;

  /// Then a reference is all of a genome's records, nothing is sampled, and the index is a model in parts. Otherwise
  /// it is each reference's compressed size.
  [[nodiscard]] virtual bool takes_whole_genomes() const = 0;
  /// The rule that was asked for, or else its own. It refuses one that its distances cannot serve.
  [[nodiscard]] virtual calls::Rule settle_rule(std::optional<calls::Rule> asked) const = 0;
  [[nodiscard]] virtual IndexPlan plan(const database::PackedReferences& references) const = 0;
  [[nodiscard]] virtual Bytes index(const database::PackedReferences& references, Range range,
                                    std::size_t threads) const = 0;
  [[nodiscard]] virtual std::shared_ptr<Engine> open(std::shared_ptr<store::Database> database,
                                                     const EngineOptions& options) const = 0;
};

std::unique_ptr<Indexer> indexer_of(database::Method method);

}  // namespace ncdseq::engines
