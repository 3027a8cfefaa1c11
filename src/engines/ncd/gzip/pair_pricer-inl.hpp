// Turns symbol counts into the sizes of files, with no more work than the caller needs.
//
// Nearly all pairs are farther than a query's nearest so far, which a floor under their size shows. The few others wait
// until they fill the lanes. What the lanes do not model waits too, and is then sized query by query.

#if defined(NCDSEQ_GZIP_PAIR_PRICER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_PAIR_PRICER_INL
#undef NCDSEQ_GZIP_PAIR_PRICER_INL
#else
#define NCDSEQ_GZIP_PAIR_PRICER_INL
#endif

#include <algorithm>
#include <array>
#include <vector>

#include "engines/ncd/gzip/block_floor-inl.hpp"
#include "engines/ncd/gzip/block_pricer-inl.hpp"
#include "engines/ncd/gzip/serial_sizer.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

/// A text, alone or behind a query, and the place for its size. That holds its ceiling until then.
struct Pair {
  const std::string_view* query;
  std::string_view text;
  std::uint32_t* size;
};

class PairPricer {
 public:
  /// Prices `pair_in(lane)` for the first `lanes`, some perhaps only by `finish`. The counts are wrong in the lanes of
  /// `unmodelled`, and are spoiled.
  template <class PairIn>
  HWY_INLINE void price(SymbolCounts& counts, std::size_t lanes, LaneSet unmodelled, PairIn pair_in) {
    block_.take(counts);
    unmodelled |= lanes_over(block_.tokens(), kBlockTokens - 1);
    ShortRow ceilings;
    ceilings.fill(0);
    for (std::size_t lane = 0; lane < lanes; ++lane)
      ceilings.values[lane] = std::min(*pair_in(lane).size, kHighestCeiling);
    ShortRow sizes;
    const LaneSet wanted = first_lanes(lanes) & (unmodelled | find_floors(ceilings, sizes));
    if (is_most(wanted)) return price_exactly(block_, lanes, unmodelled, pair_in);
    for (std::size_t lane = 0; lane < lanes; ++lane) *pair_in(lane).size = sizes.values[lane];
    for_each_lane(wanted & unmodelled, [&](std::size_t lane) { price_serially(pair_in(lane)); });
    for_each_lane(wanted & ~unmodelled, [&](std::size_t lane) HWY_ATTR {
      block_.copy_lane(lane, waiting_counts_, waiting_);
      waiting_pairs_[waiting_] = pair_in(lane);
      if (++waiting_ == kLanes) price_waiting();
    });
  }

  void price_serially(const Pair& pair) { serial_pairs_.push_back(pair); }

  void finish() {
    if (waiting_ != 0) price_waiting();
    std::ranges::sort(serial_pairs_, {}, &Pair::query);
    for (const Pair& pair : std::exchange(serial_pairs_, {})) *pair.size = serial_.size(pair.query, pair.text);
  }

  SerialSizer& serial() { return serial_; }
  [[nodiscard]] Detours detours() const { return serial_.detours(); }

 private:
  static constexpr std::uint32_t kHighestCeiling = 0x7FFF;

  // Copying a lane costs about half as much as pricing it.
  static bool is_most(LaneSet lanes) { return std::popcount(lanes) > static_cast<int>(kLanes / 2); }

  // Returns the lanes whose sizes may be within their ceilings.
  HWY_INLINE LaneSet find_floors(const ShortRow& ceilings, ShortRow& floors) {
    floors.fill(0);
    if (is_most(lanes_over(ceilings, kHighestCeiling - 1))) return ~LaneSet{0};
    if (BlockFloor<std::uint8_t>::suits(block_)) {
      small_floor_.find(block_, floors);
    } else if (BlockFloor<std::uint16_t>::suits(block_)) {
      large_floor_.find(block_, floors);
    }
    return ~lanes_over(floors.load(0) - ceilings.load(0), floors.load(1) - ceilings.load(1), 0);
  }

  template <class PairIn>
  HWY_INLINE void price_exactly(Block& block, std::size_t lanes, LaneSet unmodelled, PairIn pair_in) {
    ShortRow sizes;
    const LaneSet unsure = unmodelled | pricer_.price(block, sizes);
    for (std::size_t lane = 0; lane < lanes; ++lane) *pair_in(lane).size = sizes.values[lane];
    for_each_lane(first_lanes(lanes) & unsure, [&](std::size_t lane) { price_serially(pair_in(lane)); });
  }

  HWY_NOINLINE void price_waiting() {
    waiting_block_.take(waiting_counts_);
    price_exactly(waiting_block_, std::exchange(waiting_, 0), 0,
                  [&](std::size_t lane) { return waiting_pairs_[lane]; });
    waiting_counts_.reset();
  }

  Block block_;
  BlockFloor<std::uint8_t> small_floor_;
  BlockFloor<std::uint16_t> large_floor_;
  BlockPricer pricer_;
  Block waiting_block_;
  SymbolCounts waiting_counts_;
  std::array<Pair, kLanes> waiting_pairs_{};
  std::size_t waiting_ = 0;
  std::vector<Pair> serial_pairs_;
  SerialSizer serial_;
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
