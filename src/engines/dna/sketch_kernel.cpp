// Screens a bucket's entries by their sketches, without visiting the genes that they came from.
//
// - A seed sensitive enough for distant relatives has hundreds of chance entries. Following each would be a cache
//   miss; their sketches lie side by side and stream in, prefetched across buckets.
// - A sketch letter has four bits, so one byte shuffle scores a query residue against a vector of entries.
// - A bucket is unpacked once for all its probes, and a probe's 16 tables stay in registers for the whole bucket.
// - Hits come at random, so vectors that have any are noted without a branch, and taken apart later.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/dna/sketch_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "engines/dna/byte_blocks-inl.hpp"
#include "engines/dna/sketches.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::dna::HWY_NAMESPACE {

/// Sets a vector for each residue of the sketches from `entry` on. Returns a bit for each lane that is in the bucket.
HWY_INLINE std::uint64_t unpack(const SketchBlock* blocks, const LookUp& look_up, std::size_t entry,
                                SixteenVectors& letters) {
  const ByteLanes d;
#pragma GCC unroll 8
  for (std::size_t row = 0; row < kSketchBytes; ++row) {
    const auto both = load_blocks(d, [&](std::size_t lane) {
      const std::size_t block = std::min(entry + lane, look_up.end_entry - std::size_t{1}) / kBlockEntries;
      return &blocks[block][row * kBlockEntries + (kLanes < kBlockEntries ? entry % kBlockEntries : 0)];
    });
    hn::Store(hn::And(both, hn::Set(d, 15)), d, letters.bytes[row]);
    hn::Store(hn::ShiftRight<4>(both), d, letters.bytes[kSketchBytes + row]);
  }
  const std::size_t lanes_before = look_up.first_entry - std::min<std::size_t>(entry, look_up.first_entry);
  return (~0ULL << lanes_before) & (~0ULL >> (64 - std::min(kLanes, look_up.end_entry - entry)));
}

#if HWY_TARGET == HWY_SCALAR

HWY_INLINE void set_table(const LetterScores& scores, std::uint8_t* table) { std::ranges::copy(scores, table); }
HWY_INLINE hn::Vec<ByteLanes> look_up_in(const std::uint8_t* table, const std::uint8_t* letters) {
  return hn::Set(ByteLanes(), table[*letters]);
}

#else

HWY_INLINE void set_table(const LetterScores& scores, std::uint8_t* table) {
  hn::Store(hn::LoadDup128(ByteLanes(), scores.data()), ByteLanes(), table);
}
HWY_INLINE hn::Vec<ByteLanes> look_up_in(const std::uint8_t* table, const std::uint8_t* letters) {
  return hn::TableLookupBytes(hn::Load(ByteLanes(), table), hn::Load(ByteLanes(), letters));
}

#endif

/// A bit for each entry whose `letters` score `min_total`, which is positive, or more.
HWY_INLINE std::uint64_t entries_reaching(const SixteenVectors& tables, const SixteenVectors& letters,
                                          std::uint8_t min_total) {
  const ByteLanes d;
  auto totals = hn::Zero(d);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kSketchResidues; i += 2) {
    totals = hn::Add(totals, hn::Add(look_up_in(tables.bytes[i], letters.bytes[i]),
                                     look_up_in(tables.bytes[i + 1], letters.bytes[i + 1])));
  }
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(d, hn::Gt(totals, hn::Set(d, min_total - 1)), bytes.data());
  const auto bits = std::bit_cast<std::uint64_t>(bytes);
  return std::endian::native == std::endian::little ? bits : __builtin_bswap64(bits);
}

struct Passed {
  std::uint64_t lanes;
  SeedHit first_lane;
};

HWY_NOINLINE bool append_hits(std::span<const Passed> vectors, std::size_t max_hits, std::vector<SeedHit>& hits) {
  for (auto [lanes, first] : vectors) {
    for (; lanes != 0; lanes &= lanes - 1) hits.push_back({first.position, first.source + std::countr_zero(lanes)});
  }
  return hits.size() <= max_hits;
}

bool screen_sketches_kernel(const Part& part, const std::uint8_t* residues, std::span<const QuerySketch> probes,
                            std::span<const LookUp> look_ups, std::size_t max_hits, std::vector<SeedHit>& hits) {
  constexpr std::size_t kLookUpsAhead = 8;
  constexpr std::size_t kProbesAhead = 16;
  constexpr std::size_t kMaxVectors = 16;
  const SketchBlock* const blocks = part.sketches.data();
  std::array<SixteenVectors, kMaxVectors> letters;
  std::array<std::uint64_t, kMaxVectors> in_bucket;
  std::array<Passed, 16 * kMaxVectors> passed;
  std::size_t passed_count = 0;
  for (std::size_t i = 0; i < look_ups.size(); ++i) {
    const LookUp& ahead = look_ups[std::min(i + kLookUpsAhead, look_ups.size() - 1)];
    for (std::size_t block = ahead.first_entry / kBlockEntries; block * kBlockEntries < ahead.end_entry; ++block) {
      for (std::size_t at = 0; at < sizeof(SketchBlock); at += kRowBytes) __builtin_prefetch(&blocks[block][at]);
    }

    const LookUp look_up = look_ups[i];
    for (std::uint32_t first = look_up.first_entry - look_up.first_entry % kBlockEntries; first < look_up.end_entry;
         first += kMaxVectors * kLanes) {
      const std::size_t vectors = std::min(kMaxVectors, (look_up.end_entry - first + kLanes - 1) / kLanes);
      for (std::size_t v = 0; v < vectors; ++v) in_bucket[v] = unpack(blocks, look_up, first + v * kLanes, letters[v]);
      for (std::size_t place = look_up.first_probe; place < look_up.end_probe; ++place) {
        __builtin_prefetch(residues + probes[std::min(place + kProbesAhead, probes.size() - 1)].position);
        const QuerySketch probe = probes[place];
        const std::uint8_t* const around = residues + probe.position - kSketchLead;
        SixteenVectors tables;
#pragma GCC unroll 16
        for (std::size_t at = 0; at < kSketchResidues; ++at) set_table(kLetterScores[around[at]], tables.bytes[at]);
        for (std::size_t v = 0; v < vectors; ++v) {
          const std::uint64_t lanes = entries_reaching(tables, letters[v], probe.min_total()) & in_bucket[v];
          passed[passed_count] = {lanes, {probe.position, static_cast<std::uint32_t>(first + v * kLanes)}};
          passed_count += lanes != 0 ? 1 : 0;
        }
        if (passed_count + kMaxVectors <= passed.size()) continue;
        if (!append_hits({passed.data(), std::exchange(passed_count, 0)}, max_hits, hits)) return false;
      }
    }
  }
  return append_hits({passed.data(), passed_count}, max_hits, hits);
}

}  // namespace ncdseq::engines::dna::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ncdseq::engines::dna {

HWY_EXPORT(screen_sketches_kernel);

bool screen_sketches(const Part& part, const std::uint8_t* residues, std::span<const QuerySketch> probes,
                     std::span<const LookUp> look_ups, std::size_t max_hits, std::vector<SeedHit>& hits) {
  return HWY_DYNAMIC_DISPATCH(screen_sketches_kernel)(part, residues, probes, look_ups, max_hits, hits);
}

}  // namespace ncdseq::engines::dna
#endif
