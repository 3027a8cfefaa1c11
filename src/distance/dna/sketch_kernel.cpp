// Screens a bucket's entries by their sketches, without visiting the genes that they came from.
//
// - A seed sensitive enough for distant relatives has hundreds of chance entries. Following each would be a cache
//   miss; their sketches lie side by side and stream in, prefetched across buckets.
// - A sketch letter has four bits, so one byte shuffle scores a query residue against 16 entries. A shuffle has its own
//   table in each 16 bytes, so a wide vector scores several residues at once, straight from the query's profile.
// - Memory sets the pace, so blocks hold only 16 entries: little is read beyond a bucket's ends.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "distance/dna/sketch_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <bit>

#include "distance/dna/sketches.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::distance::dna::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR

HWY_INLINE std::uint32_t screen_block(const SketchBlock& block, const LetterScores* around, std::uint8_t min_total) {
  std::uint32_t passed = 0;
  for (std::size_t entry = 0; entry < kBlockEntries; ++entry) {
    int total = 0;
    for (std::size_t row = 0; row < kSketchBytes; ++row) {
      const std::uint8_t letters = block[row * kBlockEntries + entry];
      total += around[row][letters & 15] + around[kSketchBytes + row][letters >> 4];
    }
    passed |= (total >= min_total ? 1U : 0U) << entry;
  }
  return passed;
}

#else

template <class D>
HWY_INLINE std::uint32_t entries_reaching(D d, hn::Vec<D> row_totals, std::uint8_t min_total) {
  if constexpr (hn::MaxLanes(D()) > kBlockEntries) {
    const hn::Half<D> half;
    return entries_reaching(half, hn::Add(hn::LowerHalf(half, row_totals), hn::UpperHalf(half, row_totals)), min_total);
  } else {
    std::uint8_t bits[8];
    hn::StoreMaskBits(d, hn::Eq(hn::Max(row_totals, hn::Set(d, min_total)), row_totals), bits);
    return bits[0] | bits[1] << 8;
  }
}

/// A bit for each entry of a block, set if its sketch scores `min_total` or more against the profile `around`.
HWY_INLINE std::uint32_t screen_block(const SketchBlock& block, const LetterScores* around, std::uint8_t min_total) {
  // Folding a vector in halves needs its width at compile time.
  const hn::CappedTag<std::uint8_t, HWY_HAVE_SCALABLE ? kBlockEntries : kRowBytes> d;
  const auto* const scores = reinterpret_cast<const std::uint8_t*>(around);
  auto totals = hn::Zero(d);
  for (std::size_t at = 0; at < block.size(); at += hn::Lanes(d)) {
    const auto letters = hn::LoadU(d, &block[at]);
    const auto early = hn::TableLookupBytes(hn::LoadU(d, scores + at), hn::And(letters, hn::Set(d, 15)));
    const auto late = hn::TableLookupBytes(hn::LoadU(d, scores + block.size() + at), hn::ShiftRight<4>(letters));
    totals = hn::Add(totals, hn::Add(early, late));
  }
  return entries_reaching(d, totals, min_total);
}

#endif

void screen_sketches_kernel(const Part& part, const LetterScores* profile, std::span<const Probe> probes,
                            std::vector<SeedHit>& hits) {
  constexpr std::size_t kBlocksAhead = 64;
  const SketchBlock* const blocks = part.sketches.data();
  auto ahead = probes.begin();
  std::size_t ahead_block = probes.empty() ? 0 : ahead->first_entry / kBlockEntries;
  const auto prefetch_next_block = [&] {
    if (ahead == probes.end()) return;
    // Sketches are read once, and should not push the context tables out of the cache.
    for (std::size_t at = 0; at < sizeof(SketchBlock); at += kRowBytes)
      __builtin_prefetch(&blocks[ahead_block][at], 0, 0);
    if (++ahead_block * kBlockEntries >= ahead->end_entry && ++ahead != probes.end()) {
      ahead_block = ahead->first_entry / kBlockEntries;
    }
  };
  for (std::size_t i = 0; i < kBlocksAhead; ++i) prefetch_next_block();

  for (const Probe probe : probes) {
    const LetterScores* const around = profile + probe.position - kSketchLead;
    const int min_total = std::min(255, probe.min_score + static_cast<int>(kSketchResidues) * kLetterScoreOffset);
    for (std::size_t block = probe.first_entry / kBlockEntries; block * kBlockEntries < probe.end_entry; ++block) {
      prefetch_next_block();
      for (std::uint32_t passed = screen_block(blocks[block], around, min_total); passed != 0; passed &= passed - 1) {
        const auto entry = static_cast<std::uint32_t>(block * kBlockEntries + std::countr_zero(passed));
        if (entry < probe.first_entry || entry >= probe.end_entry) continue;
        __builtin_prefetch(&part.residue_seeds.entries[entry]);
        hits.push_back({probe.position, entry});
      }
    }
  }
}

}  // namespace ncdseq::distance::dna::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ncdseq::distance::dna {

HWY_EXPORT(screen_sketches_kernel);

void screen_sketches(const Part& part, const LetterScores* profile, std::span<const Probe> probes,
                     std::vector<SeedHit>& hits) {
  HWY_DYNAMIC_DISPATCH(screen_sketches_kernel)(part, profile, probes, hits);
}

}  // namespace ncdseq::distance::dna
#endif
