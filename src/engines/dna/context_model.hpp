#pragma once

// The context model: what a reference's composition says about each triplet, given the bases before it.

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "engines/dna/alphabet.hpp"
#include "engines/dna/open_frames.hpp"
#include "engines/dna/part.hpp"
#include "engines/dna/word_probabilities.hpp"
#include "ncdseq/support/range.hpp"

namespace ncdseq::engines::dna {

/// A word is a triplet and its context.
inline constexpr int kWordBases = 7;

/// GC content varies along a genome far more than chance would have it, so this share of its evidence is taken out.
constexpr double kGcDiscount = 0.45;

/// Fills the context tiles and context rows of `part`.
void train_context_models(std::span<const Strands> references, std::span<const std::vector<OpenFrame>> genes,
                          int threads, PartDraft& part);

/// All that a context model is made from.
struct WordCounts {
  WordTable coding;
  WordTable noncoding;
  std::size_t bases;
  std::uint32_t gc_per_mille;
  double noncoding_share;
};

/// The same from counts, whose tables have one size.
void write_context_models(std::span<const WordCounts> models, PartDraft& part);

/// The words that cover three more bases of a query: one in each of the six reading frames.
using FrameWords = std::array<std::uint16_t, 6>;

/// A query may change state once in this many steps, for the new state's entry cost and this much more.
inline constexpr std::size_t kBlockSteps = 14;
inline constexpr std::int16_t kSwitchCost = 3 * kUnitsPerBit;

/// A cost for each column of a tile, at `slot_of(column)`: the low bytes of a row's 16-bit pairs, then the high ones.
using TileCosts = std::array<std::int32_t, kRowBytes>;
constexpr std::size_t slot_of(std::size_t column) {
  const bool is_low = (column % 2 == 0) == (std::endian::native == std::endian::little);
  return column / 2 + (is_low ? 0 : kRowBytes / 2);
}

inline constexpr std::size_t kStepsAhead = 28;

/// Sets `costs[query]` to the cost of the steps from `starts[query]` up to `starts[query + 1]`. It reads up to
/// kStepsAhead beyond them, to prefetch their rows.
void cost_of_steps(const ContextTile& tile, const Row* rows, const FrameWords* steps,
                   std::span<const std::uint32_t> starts, TileCosts* costs);

class ContextCoder {
 public:
  /// Does all that needs no part.
  void prepare(std::span<const Strands> queries);
  /// The code length of some prepared queries under each reference's context model, reference by reference.
  void code(const Part& part, Range queries, std::span<std::int32_t> costs);

 private:
  struct Composition {
    std::int32_t known_bases;
    std::uint32_t gc_per_mille;
  };
  std::vector<Composition> compositions_;
  std::vector<FrameWords> steps_;
  std::vector<std::uint32_t> step_starts_;  // Of each query, then the end.
  std::vector<std::int32_t> uncoded_costs_;
  std::vector<std::int32_t> ceilings_;
};

}  // namespace ncdseq::engines::dna
