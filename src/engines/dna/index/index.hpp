#pragma once

#include <atomic>

#include "engines/dna/context_model.hpp"
#include "engines/dna/index/links.hpp"
#include "engines/dna/index/outline.hpp"
#include "ncdseq/database/packed_references.hpp"

namespace ncdseq::engines::dna {

/// A database's index, used in place and shared by all threads. A part is read, and checked, only when it is needed.
class Index {
 public:
  /// `own_parts` stand in for the stored ones, if there are any. The references must outlive it.
  Index(const database::PackedReferences& packed, const ReferenceMap& references, std::vector<Bytes> own_parts = {});

  [[nodiscard]] const Outline& outline() const { return outline_; }
  [[nodiscard]] bool holds_genomes() const { return outline_.kind == ReferenceKind::kGenomes; }
  [[nodiscard]] const Density& density() const { return density_of(outline_.is_compact); }
  [[nodiscard]] const ReferenceMap& references() const { return references_; }
  [[nodiscard]] ContextModels context_models() const { return ContextModels(part(kContextPart)); }

  /// The packed bases, of which those of this shard may be read.
  [[nodiscard]] const std::uint8_t* bases_of(std::size_t shard) const;
  [[nodiscard]] Links links_of(std::size_t shard) const { return Links(part(outline_.shards[shard].links_part)); }
  [[nodiscard]] SeedSection section_of(const TableShape& table, std::uint32_t key) const {
    return {table, part(table.first_part + table.section_of(key))};
  }

  /// These let pages leave memory. They stay readable.
  void release(const SeedSection& section) const;
  void release(std::size_t shard) const;

 private:
  [[nodiscard]] std::string_view part(std::size_t number) const {
    return own_parts_.empty() ? packed_.model_part(number) : own_parts_[number];
  }

  const database::PackedReferences& packed_;
  const ReferenceMap& references_;
  std::vector<Bytes> own_parts_;
  Outline outline_;
  mutable std::vector<std::atomic<bool>> are_bases_checked_;
};

}  // namespace ncdseq::engines::dna
