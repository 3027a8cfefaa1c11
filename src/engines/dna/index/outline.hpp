#pragma once

// How a database's index is laid out. It is the first of the index's parts, and says where the others are.

#include <array>
#include <optional>

#include "engines/dna/code_lengths.hpp"
#include "engines/dna/index/density.hpp"
#include "engines/dna/index/reference_map.hpp"
#include "engines/dna/index/seed_table.hpp"
#include "ncdseq/calls/clades.hpp"

namespace ncdseq::engines::dna {

/// Neighbours in the taxonomy, which are searched together. A node holds whole shards.
struct Shard {
  std::vector<Range> positions;  ///< Of its references among the packed bases.
  std::uint32_t seed_bases = 0;
  std::uint32_t links_part = 0;
  std::array<TableShape, kTableKinds> tables{};
  NCDSEQ_FIELDS(positions, seed_bases, links_part, tables)

  [[nodiscard]] std::uint64_t bases() const;
  /// From its links to its last section.
  [[nodiscard]] Range parts() const { return {links_part, tables.back().first_part + tables.back().sections}; }
};

inline constexpr std::size_t kOutlinePart = 0;
inline constexpr std::size_t kContextPart = 1;

struct Outline {
  ReferenceKind kind = ReferenceKind::kGenomes;
  bool is_compact = false;
  calls::Clades clades;
  std::vector<Shard> shards;
  NCDSEQ_FIELDS(kind, is_compact, clades, shards)

  [[nodiscard]] Bytes packed() const;
  /// Nothing if the part is of format version 1, whose index must be made again from the bases.
  static std::optional<Outline> in_part(std::string_view part);
};

/// What one task indexes of a reference: all of it, unless it is huge.
struct Slice {
  Range positions;
  std::uint64_t reference_length;
  std::uint64_t genus;  ///< The same for the slices that may be linked.
  std::int64_t clade;   ///< The one whose context model it trains, or -1.
};

/// What one task surveys.
struct SliceBatch {
  std::uint32_t shard = 0;
  std::uint32_t seed_bases = 0;
  ReferenceKind kind = ReferenceKind::kGenomes;
  bool is_compact = false;
  std::vector<Slice> slices;
  NCDSEQ_FIELDS(shard, seed_bases, kind, is_compact, slices)

  /// What it is expected to take, by one of the design's rates.
  [[nodiscard]] std::uint64_t expected(double ProteinTableDesign::* bytes_per_base) const;
};

/// All that follows from the catalogue. The tables' shapes wait for the surveys.
struct Blueprint {
  Outline outline;
  std::vector<SliceBatch> batches;
};

Blueprint draw_blueprint(const database::Catalogue& catalogue, const ReferenceMap& references,
                         std::uint64_t most_shard_bases);

}  // namespace ncdseq::engines::dna
