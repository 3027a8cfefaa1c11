#pragma once

// The context model: what a reference's composition says about each triplet, given the bases before it.

#include <cstdint>
#include <span>
#include <vector>

#include "distance/dna/alphabet.hpp"
#include "distance/dna/open_frames.hpp"
#include "distance/dna/part.hpp"

namespace ncdseq::distance::dna {

/// A word is a triplet and its context.
inline constexpr int kWordBases = 7;

/// GC content varies along a genome far more than chance would have it, so this share of its evidence is taken out.
constexpr double kGcDiscount = 0.45;

/// Fills the context tiles and context rows of `part`.
void train_context_models(std::span<const Strands> references, std::span<const std::vector<OpenFrame>> genes,
                          int threads, PartDraft& part);

/// The words that cover three more bases of a query: one in each of the six reading frames.
using FrameWords = std::array<std::uint16_t, 6>;

/// A query may change state once in this many steps, for the new state's entry cost and this much more.
inline constexpr std::size_t kBlockSteps = 14;
inline constexpr std::int16_t kSwitchCost = 3 * kUnitsPerBit;

/// Writes the cost of `steps` under each column of `tile` to `costs`, which holds kRowBytes. The rows of `next_steps`
/// are prefetched.
void cost_of_steps(const ContextTile& tile, const Row* rows, std::span<const FrameWords> steps,
                   std::span<const FrameWords> next_steps, std::int32_t* costs);

class ContextCoder {
 public:
  /// The code length of each query under each reference's context model, at `costs[query * references + reference]`.
  void code(const Part& part, std::span<const Strands> queries, std::span<std::int32_t> costs);

 private:
  std::vector<std::vector<FrameWords>> steps_;
};

}  // namespace ncdseq::distance::dna
