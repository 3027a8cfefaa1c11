// Turns symbol counts into the sizes of files, with no more work than the caller needs.
//
// Nearly all pairs are farther than a query's nearest so far, which a floor under their size shows. The few others wait
// until they fill the lanes. What the lanes do not model is parsed by itself, and zlib takes the rest.

#if defined(NCDSEQ_GZIP_PAIR_PRICER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_PAIR_PRICER_INL
#undef NCDSEQ_GZIP_PAIR_PRICER_INL
#else
#define NCDSEQ_GZIP_PAIR_PRICER_INL
#endif

#include <numeric>
#include <optional>
#include <string>

#include "engines/ncd/gzip/block_floor-inl.hpp"
#include "engines/ncd/gzip/block_pricer-inl.hpp"
#include "engines/ncd/gzip/gzip_kernel.hpp"
#include "engines/ncd/gzip/match_key.hpp"
#include "engines/ncd/gzip/serial_parser.hpp"
#include "engines/ncd/gzip/text_profile.hpp"
#include "engines/ncd/gzip/zlib_fallback.hpp"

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
    unmodelled |= lanes_over(block_.tokens, kBlockTokens - 1);
    Row<std::uint16_t> ceilings;
    ceilings.fill(0);
    for (std::size_t lane = 0; lane < lanes; ++lane)
      ceilings.values[lane] = std::min(*pair_in(lane).size, kHighestCeiling);
    const LaneSet all_lanes = ~LaneSet{0} >> (64 - lanes);
    Row<std::uint16_t> floors;
    const LaneSet wanted = all_lanes & (unmodelled | find_floors(ceilings, floors));
    if (is_most(wanted)) return write_sizes(block_, lanes, unmodelled, pair_in);
    for (std::size_t lane = 0; lane < lanes; ++lane) *pair_in(lane).size = floors.values[lane];
    for (LaneSet rest = wanted; rest != 0; rest &= rest - 1) {
      const std::size_t lane = std::countr_zero(rest);
      if (contains(unmodelled, lane)) {
        price_serially(pair_in(lane));
      } else {
        block_.copy_lane(lane, waiting_counts_, waiting_);
        waiting_pairs_[waiting_] = pair_in(lane);
        if (++waiting_ == kLanes) finish();
      }
    }
  }

  HWY_NOINLINE void finish() {
    if (waiting_ == 0) return;
    spare_block_.take(waiting_counts_);
    write_sizes(spare_block_, std::exchange(waiting_, 0), 0, [&](std::size_t lane) { return waiting_pairs_[lane]; });
    waiting_counts_.reset();
  }

  HWY_NOINLINE void price_serially(const Pair& pair) {
    ++detours_.serial;
    input_.clear();
    if (pair.query != nullptr) (input_ += *pair.query) += kJoin;
    const std::size_t input_bytes = (input_ += pair.text).size();
    input_.append(kOverread, '\0');
    const bool is_modelled = has_only_capitals(pair.text) && (pair.query == nullptr || has_only_capitals(*pair.query));
    if (!serial_parser_) serial_parser_.emplace();
    const std::uint64_t bits = is_modelled ? bits_of_blocks(serial_parser_->parse({input_.data(), input_bytes})) : 0;
    *pair.size = bits != 0 ? file_bytes(bits) : size_by_zlib(pair);
  }

  [[nodiscard]] Detours detours() const { return detours_; }

 private:
  static constexpr std::uint32_t kHighestCeiling = 0x7FFF;

  // Copying a lane costs about a thirtieth of pricing them all.
  static bool is_most(LaneSet lanes) { return std::popcount(lanes) > static_cast<int>(kLanes / 2); }

  // Returns the lanes whose sizes may be within their ceilings.
  HWY_INLINE LaneSet find_floors(const Row<std::uint16_t>& ceilings, Row<std::uint16_t>& floors) {
    const auto ceiling = [&](std::size_t half) HWY_ATTR { return as<std::int16_t>(ceilings.load(half)); };
    floors.fill(0);
    if (is_most(lanes_over(ceiling(0), ceiling(1), kHighestCeiling - 1))) return ~LaneSet{0};
    if (lanes_over(block_.tokens, BlockFloor<std::uint8_t>::kMostTokens) == 0) {
      small_floor_.find(block_, floors);
    } else if (lanes_over(block_.tokens, BlockFloor<std::uint16_t>::kMostTokens) == 0) {
      large_floor_.find(block_, floors);
    }
    for (std::size_t half = 0; half < 2; ++half) {
      floors.store(shift_down<3>(floors.load(half) + all<std::uint16_t>(7)) + all<std::uint16_t>(kGzipFrameBytes),
                   half);
    }
    return ~lanes_over(as<std::int16_t>(floors.load(0)) - ceiling(0), as<std::int16_t>(floors.load(1)) - ceiling(1), 0);
  }

  template <class PairIn>
  HWY_INLINE void write_sizes(Block& block, std::size_t lanes, LaneSet unmodelled, PairIn pair_in) {
    std::uint32_t bits[kLanes];
    const LaneSet unsure = pricer_.price(block, bits);
    for (std::size_t lane = 0; lane < lanes; ++lane) *pair_in(lane).size = file_bytes(bits[lane]);
    for (std::size_t lane = 0; (unsure | unmodelled) != 0 && lane < lanes; ++lane) {
      if (contains(unmodelled, lane)) {
        price_serially(pair_in(lane));
      } else if (contains(unsure, lane)) {
        *pair_in(lane).size = size_by_zlib(pair_in(lane));
      }
    }
  }

  // Each block takes a lane. Returns 0 if the bits may not be zlib's.
  std::uint64_t bits_of_blocks(std::span<const BlockCounts> blocks) {
    std::uint64_t total = 0;
    for (std::size_t first = 0; first < blocks.size(); first += kLanes) {
      const std::size_t lanes = std::min(kLanes, blocks.size() - first);
      serial_counts_.reset();
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        for (unsigned symbol = 0; symbol < kSymbolSlots; ++symbol) {
          if (const int count = blocks[first + lane][symbol]) serial_counts_.edit(symbol)[lane] = count;
        }
      }
      spare_block_.take(serial_counts_);
      std::uint32_t bits[kLanes];
      if (pricer_.price(spare_block_, bits) != 0) return 0;
      total = std::accumulate(bits, bits + lanes, total);
    }
    return total;
  }

  std::uint32_t size_by_zlib(const Pair& pair) {
    ++detours_.zlib;
    return pair.query != nullptr ? zlib_.joined_size(*pair.query, pair.text) : zlib_.size(pair.text);
  }

  Block block_;
  Block spare_block_;
  BlockFloor<std::uint8_t> small_floor_;
  BlockFloor<std::uint16_t> large_floor_;
  BlockPricer pricer_;
  SymbolCounts waiting_counts_;
  SymbolCounts serial_counts_;
  std::array<Pair, kLanes> waiting_pairs_{};
  std::size_t waiting_ = 0;
  std::string input_;
  std::optional<SerialParser> serial_parser_;
  ZlibFallback zlib_;
  Detours detours_;
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
