#pragma once

// The arrays that make up a part, and their layout in one block of bytes.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ncdseq/engines/dna/dna_model.hpp"

namespace ncdseq::engines::dna {

/// What a base costs with no model.
inline constexpr std::int32_t kPlainBaseCost = 2 * kUnitsPerBit;

/// A cache line.
inline constexpr std::size_t kRowBytes = 64;
using Row = std::array<std::uint8_t, kRowBytes>;

/// Whether a reference has the length of a cell's genome rather than of a virus or a gene.
constexpr bool is_large(std::size_t reference_length) { return reference_length >= 200'000; }

/// Up to kRowBytes context models of one size, each a column of the tile's rows.
struct ContextTile {
  std::uint32_t first_row;  ///< A row for each word in a gene, then one for each word outside genes.
  std::uint32_t words;
  std::uint32_t columns;
  std::uint32_t acquired;  ///< 1 for second models, of acquired genes. Their tiles come last.
  std::array<std::uint32_t, kRowBytes> references;
  std::array<std::int16_t, kRowBytes> coding_entry_cost;
  std::array<std::int16_t, kRowBytes> noncoding_entry_cost;
};

/// The sketches of kBlockEntries seeds: the first byte of each, then the second, and so on. A byte has a residue from
/// the first half of the sketch in its low bits, and one from the second half in its high bits.
inline constexpr std::size_t kBlockEntries = 16;
inline constexpr std::size_t kSketchBytes = 8;
using SketchBlock = std::array<std::uint8_t, kSketchBytes * kBlockEntries>;

/// Bucket b holds `entries[starts[b]]` up to `entries[starts[b + 1]]`.
template <template <class> class Array>
struct SeedTable {
  Array<std::uint32_t> starts;
  Array<std::uint32_t> entries;
};

template <template <class> class Array>
struct PartArrays {
  [[nodiscard]] bool holds_genomes() const { return kind[0] == ReferenceKind::kGenomes; }

  /// The hosts' part has only context models.
  [[nodiscard]] bool has_seeds() const { return !base_starts.empty(); }

  Array<ReferenceKind> kind;     ///< Just one.
  Array<std::uint32_t> lengths;  ///< Of each reference.

  Array<ContextTile> context_tiles;
  Array<Row> context_rows;

  Array<std::uint8_t> packed_bases;  ///< Four a byte, the first lowest.
  Array<std::uint32_t> base_starts;  ///< Of each reference, then the end.
  SeedTable<Array> base_seeds;

  Array<std::uint8_t> residues;         ///< Translated genes, with stops between them.
  Array<std::uint32_t> residue_starts;  ///< Of each strand of each reference, then the end.
  SeedTable<Array> residue_seeds;
  Array<SketchBlock> sketches;  ///< The residues around each entry of `residue_seeds`.

  // Where each gene starts. Both are empty in parts from before they were kept.
  Array<std::uint32_t> gene_residues;
  Array<std::uint32_t> gene_bases;  ///< Along its own strand of its reference.
};

template <class T>
using Owned = std::vector<T>;
template <class T>
using Viewed = std::span<const T>;

using PartDraft = PartArrays<Owned>;
using Part = PartArrays<Viewed>;

/// The arrays of `train_part`.
PartDraft draft_part(std::span<const std::string_view> references, ReferenceKind kind, int threads);

/// Lays the arrays out in one block, freeing each as it goes. A block is a std::string or a vector of std::byte.
template <class Block>
Block pack_part(PartDraft draft);

/// The arrays of a packed part, in place. Throws std::invalid_argument if the header or the size is wrong.
Part view_part(std::span<const std::byte> bytes);

}  // namespace ncdseq::engines::dna
