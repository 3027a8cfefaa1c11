// The cheapest path of a query through seven states (six reading frames and non-coding), for many references at once.
//
// - A step codes a whole triplet, so a state needs one look-up for three bases.
// - A row holds one word's cost for 64 references in a cache line, so a look-up is one load for all of them.
// - The next query's rows are prefetched in the last pass over this one's, which finds them all in the cache.
// - The path may change state only between blocks of steps. Inside a block the work is nothing but additions, and
//   subtracting the best state's cost after each keeps the others within 16 bits.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "distance/dna/context_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>

#include "distance/dna/context_model.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::distance::dna::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void cost_of_steps_kernel(const ContextTile& tile, const Row* rows, std::span<const FrameWords> steps,
                          std::span<const FrameWords> next_steps, std::int32_t* costs) {
  const hn::CappedTag<std::int16_t, kRowBytes> d;
  const hn::Rebind<std::uint8_t, decltype(d)> bytes;
  const std::size_t lanes = hn::Lanes(d);
  const std::uint32_t word_mask = tile.words - 1;
  const auto switch_cost = hn::Set(d, kSwitchCost);
  std::fill_n(costs, kRowBytes, 0);

  for (std::size_t column = 0; column < tile.columns; column += lanes) {
    const Row* const coding = rows + tile.first_row;
    const Row* const noncoding = coding + tile.words;
    const auto cost = [&](const Row* table, std::uint32_t word) HWY_ATTR {
      return hn::PromoteTo(d, hn::LoadU(bytes, table[word & word_mask].data() + column));
    };
    const bool last_pass = column + lanes >= tile.columns;
    auto next = next_steps.begin();
    const auto coding_entry = hn::LoadU(d, &tile.coding_entry_cost[column]);
    const auto noncoding_entry = hn::LoadU(d, &tile.noncoding_entry_cost[column]);
    // Scalable vectors cannot be elements of an array.
    auto frame0 = coding_entry, frame1 = coding_entry, frame2 = coding_entry;
    auto frame3 = coding_entry, frame4 = coding_entry, frame5 = coding_entry;
    auto outside = noncoding_entry;

    for (std::size_t first = 0; first < steps.size(); first += kBlockSteps) {
      for (const FrameWords& words : steps.subspan(first, std::min(kBlockSteps, steps.size() - first))) {
        if (last_pass && next != next_steps.end()) {
          for (const std::uint16_t word : *next) __builtin_prefetch(coding + (word & word_mask));
          __builtin_prefetch(noncoding + ((*next++)[1] & word_mask));
        }
        frame0 = hn::Add(frame0, cost(coding, words[0]));
        frame1 = hn::Add(frame1, cost(coding, words[1]));
        frame2 = hn::Add(frame2, cost(coding, words[2]));
        frame3 = hn::Add(frame3, cost(coding, words[3]));
        frame4 = hn::Add(frame4, cost(coding, words[4]));
        frame5 = hn::Add(frame5, cost(coding, words[5]));
        outside = hn::Add(outside, cost(noncoding, words[1]));
      }
      const auto best =
          hn::Min(hn::Min(hn::Min(frame0, frame1), hn::Min(frame2, frame3)), hn::Min(hn::Min(frame4, frame5), outside));
      const auto stay_or_switch = [&](auto& state, auto entry)
                                      HWY_ATTR { state = hn::Min(hn::Sub(state, best), hn::Add(entry, switch_cost)); };
      stay_or_switch(frame0, coding_entry);
      stay_or_switch(frame1, coding_entry);
      stay_or_switch(frame2, coding_entry);
      stay_or_switch(frame3, coding_entry);
      stay_or_switch(frame4, coding_entry);
      stay_or_switch(frame5, coding_entry);
      stay_or_switch(outside, noncoding_entry);

      HWY_ALIGN std::int16_t block_costs[kRowBytes];
      hn::Store(best, d, block_costs);
      for (std::size_t lane = 0; lane < lanes; ++lane) costs[column + lane] += block_costs[lane];
    }
  }
}

}  // namespace ncdseq::distance::dna::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ncdseq::distance::dna {

HWY_EXPORT(cost_of_steps_kernel);

void cost_of_steps(const ContextTile& tile, const Row* rows, std::span<const FrameWords> steps,
                   std::span<const FrameWords> next_steps, std::int32_t* costs) {
  HWY_DYNAMIC_DISPATCH(cost_of_steps_kernel)(tile, rows, steps, next_steps, costs);
}

}  // namespace ncdseq::distance::dna
#endif
