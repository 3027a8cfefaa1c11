#pragma once

#include <bit>

#include "engines/dna/context_model.hpp"

namespace ncdseq::engines::dna {

/// The words that cover three more bases of a query: one in each of the six reading frames.
using FrameWords = std::array<std::uint16_t, 6>;

/// A query may change state once in this many steps, for the new state's entry cost and this much more.
inline constexpr std::size_t kBlockSteps = 14;
inline constexpr std::int16_t kSwitchCost = 3 * kUnitsPerBit;
inline constexpr std::size_t kStepsAhead = 28;

/// Some steps of one query, and what they may cost at most.
struct StepRun {
  std::uint32_t first_step;
  std::uint32_t end_step;
  std::int32_t ceiling;
  std::int32_t uncoded_cost;  ///< Of the known bases that no step covers.
  float* costs;               ///< Its query's, by model.
};

/// Adds each run's cost under the models of one tile, or of two if they have acquired columns. It reads up to
/// kStepsAhead beyond the steps, to prefetch their rows, and adds 0 to up to kRowBytes costs beyond the models.
void add_context_costs(std::span<const ContextTile> tiles, const Row* rows, const FrameWords* steps,
                       std::span<const StepRun> runs);

/// Codes queries under context models, many at a time.
class ContextCoder {
 public:
  explicit ContextCoder(ReferenceKind kind) : kind_(kind) {}

  void clear();
  /// Of at most kMaxStretchBases. Queries are numbered from 0, in order.
  void add(std::size_t query, std::string_view stretch);
  [[nodiscard]] std::size_t bases() const { return 3 * steps_.size(); }
  /// Adds the code length of each query's known bases to `costs[query * stride + model]`. There must be room for
  /// kRowBytes more.
  void code(const ContextModels& models, float* costs, std::size_t stride);

 private:
  ReferenceKind kind_;
  Bases bases_;
  std::vector<FrameWords> steps_;
  std::vector<StepRun> runs_;
  std::vector<std::size_t> queries_;  // Of each run.
};

}  // namespace ncdseq::engines::dna
