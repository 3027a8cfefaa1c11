// Extends a vector of hits at once, a byte for each: one by one, each way ends in a mispredicted branch.
//
// - Each 16 bytes of a vector first hold 16 pairs of residues of one hit. They are scored, and 16 such vectors are
//   transposed, so that each holds one step of every hit.
// - BLOSUM62 is symmetric and its scores fit in four bits, so seven byte shuffles look up any pair.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/dna/extension_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>

#include "engines/dna/byte_blocks-inl.hpp"
#include "engines/dna/extensions.hpp"
#include "engines/dna/translated_queries.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::dna::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

void extend_lanes(const std::uint8_t* /*own*/, const std::uint8_t* /*genes*/, std::span<const SeedHit> /*hits*/,
                  Side /*side*/, std::uint8_t* /*lengths*/, std::uint8_t* scores) {
  *scores = ShortExtensions::kUnfinished;
}

#else

constexpr int kLeastScore = -4;
constexpr std::size_t kHalfTable = 7 * kBlockBytes;

/// Where each row of the matrix's lower triangle starts.
alignas(kBlockBytes) constexpr auto kRowStarts = [] {
  std::array<std::uint8_t, 2 * kBlockBytes> starts{};
  for (int row = 0; row < kAminoAcids; ++row) starts[row] = row * (row + 1) / 2;
  return starts;
}();

/// The triangle less kLeastScore: its first half in the low bits, and the rest in the high.
alignas(kBlockBytes) constexpr auto kTriangle = [] {
  std::array<std::uint8_t, kHalfTable> triangle{};
  for (int row = 0; row < kAminoAcids; ++row) {
    for (int column = 0; column <= row; ++column) {
      const std::size_t place = kRowStarts[row] + column;
      triangle[place % kHalfTable] |= (kBlosum62[row][column] - kLeastScore) << (place / kHalfTable * 4);
    }
  }
  return triangle;
}();

using Signed = hn::RebindToSigned<ByteLanes>;
using Vector = hn::Vec<ByteLanes>;

/// `table[place]`, for a table of kBlocks blocks.
template <std::size_t kBlocks>
HWY_INLINE Vector look_up(const std::uint8_t* table, Vector place) {
  const ByteLanes d;
  if constexpr (kBlocks == 1) {
    return hn::TableLookupBytes(hn::LoadDup128(d, table), hn::And(place, hn::Set(d, kBlockBytes - 1)));
  } else {
    constexpr std::size_t kEarly = std::bit_floor(kBlocks - 1);
    return hn::IfThenElse(hn::TestBit(place, hn::Set(d, kEarly * kBlockBytes)),
                          look_up<kBlocks - kEarly>(table + kEarly * kBlockBytes, place),
                          look_up<kEarly>(table, place));
  }
}

/// kPairScores, as signed bytes.
HWY_INLINE Vector pair_scores(Vector first, Vector second) {
  const ByteLanes d;
  const auto row = hn::Max(first, second);
  const auto place = hn::Add(look_up<2>(kRowStarts.data(), row), hn::Min(first, second));
  const auto early_place = hn::Min(place, hn::Sub(place, hn::Set(d, kHalfTable)));
  const auto both = look_up<kHalfTable / kBlockBytes>(kTriangle.data(), early_place);
  const auto raised =
      hn::IfThenElse(hn::Eq(place, early_place), hn::And(both, hn::Set(d, 15)), hn::ShiftRight<4>(both));
  return hn::IfThenElse(hn::Eq(row, hn::Set(d, kStop)), hn::BitCast(d, hn::Set(Signed(), kPairScores[kStop][kStop])),
                        hn::Sub(raised, hn::Set(d, -kLeastScore)));
}

/// Transposes the 16 by 16 bytes that each block of the vectors makes, by four perfect shuffles.
HWY_INLINE void transpose(SixteenVectors& vectors) {
  const ByteLanes d;
#pragma GCC unroll 4
  for (int round = 0; round < 4; ++round) {
    SixteenVectors shuffled;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) {
      const auto early = hn::Load(d, vectors.bytes[i]);
      const auto late = hn::Load(d, vectors.bytes[8 + i]);
      hn::Store(hn::InterleaveLower(d, early, late), d, shuffled.bytes[2 * i]);
      hn::Store(hn::InterleaveUpper(d, early, late), d, shuffled.bytes[2 * i + 1]);
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < 16; ++i) hn::Store(hn::Load(d, shuffled.bytes[i]), d, vectors.bytes[i]);
  }
}

void extend_lanes(const std::uint8_t* own, const std::uint8_t* genes, std::span<const SeedHit> hits, Side side,
                  std::uint8_t* lengths, std::uint8_t* scores) {
  const ByteLanes d;
  const Signed s;
  std::array<SeedHit, kLanes> lanes;
  lanes.fill(hits[0]);
  std::ranges::copy(hits, lanes.begin());
  auto best = hn::Zero(d);
  auto length = hn::Zero(d);
  auto drop = hn::Zero(s);
  for (std::ptrdiff_t done = 0; done < std::ptrdiff_t{ShortExtensions::kSteps}; done += kBlockBytes) {
    const std::ptrdiff_t offset = side == kRight ? done : -done - std::ptrdiff_t{kBlockBytes};
    SixteenVectors steps;
    for (std::size_t i = 0; i < kBlockBytes; ++i) {
      const auto first = load_blocks(d, [&](std::size_t lane) { return own + lanes[lane + i].position + offset; });
      const auto second = load_blocks(d, [&](std::size_t lane) { return genes + lanes[lane + i].source + offset; });
      hn::Store(pair_scores(first, second), d, steps.bytes[i]);
    }
    transpose(steps);
    for (std::size_t i = 0; i < kBlockBytes; ++i) {
      const auto score = hn::BitCast(s, hn::Load(d, steps.bytes[side == kRight ? i : kBlockBytes - 1 - i]));
      const auto behind = hn::SaturatedSub(drop, score);
      drop = hn::Max(behind, hn::Zero(s));
      best = hn::SaturatedAdd(best, hn::BitCast(d, hn::Sub(drop, behind)));
      length = hn::IfThenElse(hn::RebindMask(d, hn::Lt(behind, hn::Zero(s))), hn::Set(d, done + i + 1), length);
      // A hit that has given up stays too far behind to return.
      drop = hn::IfThenElse(hn::Lt(behind, hn::Set(s, kMaxProteinDrop)), drop, hn::Set(s, INT8_MAX));
    }
    if (hn::AllFalse(s, hn::Lt(drop, hn::Set(s, kMaxProteinDrop)))) break;
  }
  const auto goes_on = hn::RebindMask(d, hn::Lt(drop, hn::Set(s, kMaxProteinDrop)));
  hn::StoreU(hn::IfThenElse(goes_on, hn::Set(d, ShortExtensions::kUnfinished), best), d, scores);
  hn::StoreU(length, d, lengths);
}

#endif

void extend_briefly_kernel(const std::uint8_t* own, const std::uint8_t* genes, std::span<const SeedHit> hits,
                           ShortExtensions* out) {
  for (std::size_t first = 0; first < hits.size(); first += kLanes) {
    auto& [lengths, scores] = out[first / ShortExtensions::kHits];
    const std::size_t lane = first % ShortExtensions::kHits;
    for (const Side side : {kRight, kLeft}) {
      for (std::size_t next = first + kLanes; next < std::min(first + 2 * kLanes, hits.size()); ++next) {
        const std::uint8_t* const start = genes + hits[next].source;
        __builtin_prefetch(side == kRight ? start + ShortExtensions::kSteps - 1 : start - 2 * kBlockBytes);
        if (side == kLeft) __builtin_prefetch(start);
      }
      extend_lanes(own, genes, hits.subspan(first, std::min(kLanes, hits.size() - first)), side, &lengths[side][lane],
                   &scores[side][lane]);
    }
  }
}

}  // namespace ncdseq::engines::dna::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ncdseq::engines::dna {

HWY_EXPORT(extend_briefly_kernel);

void extend_briefly(const std::uint8_t* own, const std::uint8_t* genes, std::span<const SeedHit> hits,
                    ShortExtensions* out) {
  HWY_DYNAMIC_DISPATCH(extend_briefly_kernel)(own, genes, hits, out);
}

Extension extend_protein(const std::uint8_t* own, const std::uint8_t* gene, Side side) {
  const std::ptrdiff_t flip = side == kRight ? 0 : -1;
  return extend(kMaxProteinDrop, [&](std::ptrdiff_t i) { return step_of(kPairScores[own[i ^ flip]][gene[i ^ flip]]); });
}

}  // namespace ncdseq::engines::dna
#endif
