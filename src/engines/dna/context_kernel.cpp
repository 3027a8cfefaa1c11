// The cheapest path of a query through seven states (six reading frames and non-coding), under many models at once.
//
// - A step codes a whole triplet, so a state needs one look-up for three bases.
// - A row holds one word's cost for 64 models in a cache line, so a look-up is one load for all of them.
// - Rows are added as 16-bit pairs of columns, and their high bytes apart; the low bytes' sums follow from the two.
// - The path may change state only between blocks of steps. Inside a block the work is nothing but additions, and
//   subtracting the best state's cost after each keeps the others within 16 bits.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/dna/context_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>

#include "engines/dna/context_coder.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::dna::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kStates = 7;
constexpr std::size_t kPairs = kRowBytes / 2;

/// A column's cost stands at `slot_of(column)`: the low bytes of a row's 16-bit pairs come first, then the high ones.
using TileCosts = std::array<std::int32_t, kRowBytes>;
constexpr std::size_t slot_of(std::size_t column) { return column / 2 + column % 2 * kPairs; }

/// For each state, a cost in each column's slot.
using StateCosts = std::array<std::array<std::uint16_t, kRowBytes>, kStates>;

const hn::CappedTag<std::uint16_t, kPairs> d;

/// Sets `after` to `before` and the cost of `steps`, for a vector of pairs of columns.
HWY_INLINE void add_block(const ContextTile& tile, const Row* rows, std::span<const FrameWords> steps, std::size_t pair,
                          const StateCosts& before, StateCosts& after) {
  const std::uint32_t word_mask = tile.words - 1;
  for (std::size_t state = 0; state < kStates; ++state) {
    const bool coding = state + 1 < kStates;
    const std::uint8_t* const table = rows[tile.first_row + (coding ? 0 : tile.words)].data() + 2 * pair;
    const auto row_of = [&](const FrameWords& words) {
      return table + (words[coding ? state : 1] & word_mask) * std::uint32_t{kRowBytes};
    };
    auto pairs = hn::Zero(d);
    auto high = hn::Zero(d);
#pragma GCC unroll 14
    for (const FrameWords& words : steps) {
      __builtin_prefetch(row_of((&words)[kStepsAhead]));
      const auto row = hn::LoadU(d, reinterpret_cast<const std::uint16_t*>(row_of(words)));
      pairs = hn::Add(pairs, row);
      high = hn::Add(high, hn::ShiftRight<8>(row));
    }
    const auto low = hn::Sub(pairs, hn::ShiftLeft<8>(high));
    hn::Store(hn::Add(hn::Load(d, &before[state][pair]), low), d, &after[state][pair]);
    hn::Store(hn::Add(hn::Load(d, &before[state][kPairs + pair]), high), d, &after[state][kPairs + pair]);
  }
}

/// Moves the best state's cost to `totals`, and lets the path switch from it, for a vector of slots.
HWY_INLINE void end_block(const StateCosts& entry, std::size_t slot, StateCosts& states, std::int32_t* totals) {
  auto best = hn::Load(d, &states[0][slot]);
  for (const auto& state : states) best = hn::Min(best, hn::Load(d, &state[slot]));
  for (std::size_t state = 0; state < kStates; ++state) {
    const auto switched = hn::Add(hn::Load(d, &entry[state][slot]), hn::Set(d, kSwitchCost));
    hn::Store(hn::Min(hn::Sub(hn::Load(d, &states[state][slot]), best), switched), d, &states[state][slot]);
  }
  HWY_ALIGN std::uint16_t block_costs[kPairs];
  hn::Store(best, d, block_costs);
  for (std::size_t lane = 0; lane < hn::Lanes(d); ++lane) totals[slot + lane] += block_costs[lane];
}

HWY_INLINE StateCosts entry_costs(const ContextTile& tile) {
  StateCosts entry;
  for (std::size_t state = 0; state < kStates; ++state) {
    const Row& own = state + 1 < kStates ? tile.coding_entry_cost : tile.noncoding_entry_cost;
    for (std::size_t column = 0; column < kRowBytes; ++column) entry[state][slot_of(column)] = own[column];
  }
  return entry;
}

HWY_INLINE void cost_of_steps(const ContextTile& tile, const Row* rows, const StateCosts& entry,
                              std::span<const FrameWords> steps, TileCosts& costs) {
  costs.fill(0);
  for (std::size_t pair = 0; 2 * pair < tile.columns; pair += hn::Lanes(d)) {
    alignas(kRowBytes) StateCosts states;
    for (std::size_t first = 0; first < steps.size(); first += kBlockSteps) {
      add_block(tile, rows, steps.subspan(first, std::min(kBlockSteps, steps.size() - first)), pair,
                first == 0 ? entry : states, states);
      end_block(entry, pair, states, costs.data());
      end_block(entry, kPairs + pair, states, costs.data());
    }
  }
}

/// The cost of an even mixture of two models, roughly, at a read's temperature.
HWY_INLINE std::int32_t mixture_cost(std::int32_t first, std::int32_t second) {
  return std::min((first + second) >> 1, std::min(first, second) + 2 * kUnitsPerBit);
}

void add_context_costs_kernel(std::span<const ContextTile> tiles, const Row* rows, const FrameWords* steps,
                              std::span<const StepRun> runs) {
  alignas(kRowBytes) const std::array entries{entry_costs(tiles.front()), entry_costs(tiles.back())};
  TileCosts is_model;
  for (std::size_t column = 0; column < kRowBytes; ++column)
    is_model[slot_of(column)] = column < tiles[0].columns ? -1 : 0;
  for (const StepRun& run : runs) {
    float* const sums = run.costs + tiles[0].first_model;
    for (std::size_t column = 0; column < kRowBytes; column += kRowBytes / sizeof(float))
      __builtin_prefetch(sums + column);
    alignas(kRowBytes) std::array<TileCosts, 2> costs;
    for (std::size_t i = 0; i < tiles.size(); ++i)
      cost_of_steps(tiles[i], rows, entries[i], {steps + run.first_step, steps + run.end_step}, costs[i]);
    const TileCosts& second = costs[tiles.size() - 1];
    TileCosts mixed;
    for (std::size_t slot = 0; slot < kRowBytes; ++slot)
      mixed[slot] =
          (run.uncoded_cost + std::min(mixture_cost(costs[0][slot], second[slot]), run.ceiling)) & is_model[slot];
    for (std::size_t pair = 0; pair < kPairs; ++pair) {
      sums[2 * pair] += static_cast<float>(mixed[pair]);
      sums[2 * pair + 1] += static_cast<float>(mixed[kPairs + pair]);
    }
  }
}

}  // namespace ncdseq::engines::dna::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ncdseq::engines::dna {

HWY_EXPORT(add_context_costs_kernel);

void add_context_costs(std::span<const ContextTile> tiles, const Row* rows, const FrameWords* steps,
                       std::span<const StepRun> runs) {
  HWY_DYNAMIC_DISPATCH(add_context_costs_kernel)(tiles, rows, steps, runs);
}

}  // namespace ncdseq::engines::dna
#endif
