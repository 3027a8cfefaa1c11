#pragma once

// The context model: what a reference's composition says about each triplet, given the bases before it.

#include <cstdint>
#include <span>
#include <vector>

#include "engines/dna/alphabet.hpp"
#include "engines/dna/code_lengths.hpp"
#include "engines/dna/open_frames.hpp"
#include "engines/dna/word_probabilities.hpp"
#include "ncdseq/support/bytes.hpp"

namespace ncdseq::engines::dna {

/// A word is a triplet and its context.
inline constexpr int kWordBases = 7;

/// GC content varies along a genome far more than chance would have it, so this share of its evidence is taken out.
constexpr double kGcDiscount = 0.45;

struct ContextColumn {
  std::vector<std::uint8_t> costs;  ///< Of each word in a gene, then of each outside genes.
  std::uint8_t coding_entry_cost = 0;
  std::uint8_t noncoding_entry_cost = 0;
  NCDSEQ_FIELDS(costs, coding_entry_cost, noncoding_entry_cost)
};

struct ContextModel {
  ContextColumn usual;
  ContextColumn acquired{};  ///< Only a large reference has one.
  NCDSEQ_FIELDS(usual, acquired)
};

/// The words of a reference's usual column, and of its acquired one.
std::array<std::uint32_t, 2> context_words(std::uint64_t reference_length);

/// `strands` may be a sample of the reference.
ContextModel train_context_model(const Strands& strands, std::span<const OpenFrame> genes,
                                 std::uint64_t reference_length, ReferenceKind kind);

/// All that a column is made from.
struct WordCounts {
  WordTable coding;
  WordTable noncoding;
  std::size_t bases;
  std::uint32_t gc_per_mille;
  double noncoding_share;
};

ContextColumn column_of(const WordCounts& counts, ReferenceKind kind);

/// A cache line.
inline constexpr std::size_t kRowBytes = 64;
using Row = std::array<std::uint8_t, kRowBytes>;

/// The columns of up to kRowBytes consecutive models of one size.
struct ContextTile {
  std::uint32_t first_row;
  std::uint32_t words;
  std::uint32_t first_model;
  std::uint32_t columns;
  std::uint32_t acquired;  ///< 1 for the second columns of the models in the tile before.
  Row coding_entry_cost;
  Row noncoding_entry_cost;
};

/// Models side by side, in place.
struct ContextModels {
  explicit ContextModels(std::string_view packed);
  static Bytes pack(std::span<const ContextModel> models);
  static std::uint64_t packed_bytes(std::span<const std::uint64_t> reference_lengths);

  [[nodiscard]] std::size_t size() const { return tiles.back().first_model + tiles.back().columns; }

  const Row* rows;
  std::span<const ContextTile> tiles;
};

}  // namespace ncdseq::engines::dna
