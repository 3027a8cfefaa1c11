// Screens a bucket's entries by their sketches.
//
// - A seed sensitive enough for distant relatives has dozens of chance entries. Following each would be a cache miss;
//   their sketches lie side by side, and are prefetched some probes ahead.
// - A sketch letter has four bits, so one byte shuffle scores a query residue against a vector of entries.
// - Hits come at random, so vectors that have any are noted without a branch, and taken apart later.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/dna/sketch_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "engines/dna/sketches.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::dna::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using ByteLanes = hn::CappedTag<std::uint8_t, kCheckPaddingBytes>;

HWY_INLINE hn::Vec<ByteLanes> scores_of(std::uint8_t residue, hn::Vec<ByteLanes> letters) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(ByteLanes(), kLetterScores[residue][hn::GetLane(letters)]);
#else
  return hn::TableLookupBytes(hn::LoadDup128(ByteLanes(), kLetterScores[residue].data()), letters);
#endif
}

/// A bit for each of a vector of entries whose total is over `limit`. Their rows lie `stride` apart.
template <std::size_t kSketchBytes>
HWY_INLINE std::uint64_t entries_over(std::uint8_t limit, const std::uint8_t* residues, const std::uint8_t* sketches,
                                      std::size_t stride) {
  const ByteLanes d;
  auto totals = hn::Zero(d);
#pragma GCC unroll 8
  for (std::size_t row = 0; row < kSketchBytes; ++row) {
    const auto both = hn::LoadU(d, sketches + row * stride);
    totals = hn::Add(totals, hn::Add(scores_of(residues[kSketchOffsets[2 * row]], hn::And(both, hn::Set(d, 15))),
                                     scores_of(residues[kSketchOffsets[2 * row + 1]], hn::ShiftRight<4>(both))));
  }
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(d, hn::Gt(totals, hn::Set(d, limit)), bytes.data());
  return std::bit_cast<std::uint64_t>(bytes);
}

struct Passed {
  std::uint64_t lanes;
  SeedHit first_lane;
};

HWY_NOINLINE bool append_hits(std::span<const Passed> vectors, std::size_t max_hits, std::vector<SeedHit>& hits) {
  for (auto [lanes, first] : vectors) {
    for (; lanes != 0; lanes &= lanes - 1) hits.push_back({first.position, first.entry + std::countr_zero(lanes)});
  }
  return hits.size() <= max_hits;
}

template <std::size_t kSketchBytes>
bool screen_sketches_of(const SeedSection& whole_section, const std::uint8_t* residues,
                        std::span<const ProteinProbe> probes, int min_score, std::size_t max_hits,
                        std::vector<SeedHit>& hits) {
  constexpr std::size_t kProbesAhead = 12;
  constexpr std::size_t kMostEntriesAhead = 512;
  std::uint64_t last_ahead = UINT64_MAX;
  const SeedSection section = whole_section;  // A copy stays in registers.
  const std::size_t lanes = hn::Lanes(ByteLanes());
  const int least_total = min_score + static_cast<int>(2 * kSketchBytes) * kLetterScoreOffset;
  std::array<Passed, 256> passed;
  std::size_t passed_count = 0;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    section.prefetch_bucket(probes[std::min(i + 2 * kProbesAhead, probes.size() - 1)].key());
    const ProteinProbe ahead = probes[std::min(i + kProbesAhead, probes.size() - 1)];
    const Range entries_ahead = section.entries_of(ahead.key());
    // A full index has short keys, so that neighbours mostly share a bucket.
    if (std::exchange(last_ahead, entries_ahead.begin) != entries_ahead.begin) {
      const std::size_t bytes = kSketchBytes * std::min(entries_ahead.size(), kMostEntriesAhead);
      for (std::size_t at = 0; at < bytes + 64; at += 64) prefetch(section.checks_of(entries_ahead) + at);
    }
    prefetch(residues + ahead.position);

    const ProteinProbe probe = probes[i];
    const Range entries = section.entries_of(probe.key());
    if (entries.size() > kMostScreenedEntries || !has_bits(probe.key(), section.shape().bucket_bits)) continue;
    const int limit = least_total - 1 +
                      probe.bias() * static_cast<int>(ProteinProbe::kBiasStep * kSketchBytes) / int{kMostCheckBytes};
    for (std::size_t done = 0; done < entries.size(); done += lanes) {
      const std::uint64_t over = entries_over<kSketchBytes>(limit, residues + probe.position,
                                                            section.checks_of(entries) + done, entries.size());
      passed[passed_count] = {over & ~std::uint64_t{0} >> (64 - std::min(lanes, entries.size() - done)),
                              {probe.position, static_cast<std::uint32_t>(entries.begin + done)}};
      passed_count += passed[passed_count].lanes != 0 ? 1 : 0;
      if (passed_count == passed.size() &&
          !append_hits({passed.data(), std::exchange(passed_count, 0)}, max_hits, hits))
        return false;
    }
  }
  return append_hits({passed.data(), passed_count}, max_hits, hits);
}

bool screen_sketches_kernel(const SeedSection& section, const std::uint8_t* residues,
                            std::span<const ProteinProbe> probes, int min_score, std::size_t max_hits,
                            std::vector<SeedHit>& hits) {
  const auto screen =
      section.shape().check_bytes == kMostCheckBytes ? screen_sketches_of<kMostCheckBytes> : screen_sketches_of<3>;
  return screen(section, residues, probes, min_score, max_hits, hits);
}

}  // namespace ncdseq::engines::dna::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ncdseq::engines::dna {

HWY_EXPORT(screen_sketches_kernel);

bool screen_sketches(const SeedSection& section, const std::uint8_t* residues, std::span<const ProteinProbe> probes,
                     int min_score, std::size_t max_hits, std::vector<SeedHit>& hits) {
  return HWY_DYNAMIC_DISPATCH(screen_sketches_kernel)(section, residues, probes, min_score, max_hits, hits);
}

}  // namespace ncdseq::engines::dna
#endif
