#pragma once

// Copies: stretches of a query that resemble a stretch of a reference, without gaps.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engines/dna/part.hpp"

namespace ncdseq::engines::dna {

/// 2^64 over the golden ratio: the high bits of a product with it are well mixed.
inline constexpr std::uint64_t kHashMultiplier = 0x9e3779b97f4a7c15;

/// Long queries are coded in pieces, which keeps time linear, scratch memory bounded and sums within 32 bits.
inline constexpr std::size_t kMaxPieceBases = 4096;

struct Copy {
  std::uint32_t reference;
  std::int32_t begin;  ///< In bases along the query's forward strand.
  std::int32_t end;
  std::int32_t saving;    ///< In code length units, before paying for its address.
  std::int64_t diagonal;  ///< Source less query position, in bases. Near values differ by a short gap.
  bool translated;
  bool reversed;
};

/// What a reference's copies save together.
struct Chain {
  std::uint32_t reference;
  std::int32_t saving;
  bool reversed;
};

/// Picks each reference's best series of copies, each paying for its address.
class Chainer {
 public:
  /// The chains that save anything. They last until the next call.
  std::span<const Chain> chain(const Part& part, std::span<const Copy> copies, std::size_t query_length);

 private:
  struct Link {
    std::int32_t saving = 0;
    std::int32_t reversed_lead = 0;  ///< The saving of reversed copies less that of the others.
  };
  Link best_series(std::span<const Copy> copies, std::int32_t address_cost);

  // Each reference's copies are a list, by their places plus one.
  std::vector<std::uint32_t> last_copies_;  // All 0 between calls.
  std::vector<std::uint32_t> earlier_copies_;
  std::vector<Copy> own_;
  std::vector<Link> ending_at_;
  std::vector<Link> best_before_;
  std::vector<Chain> chains_;
};

/// How far each diagonal has been extended, so that the many seeds of one copy extend it once. It may forget, which
/// costs time and finds the copy twice. What it forgets depends only on the calls since `reset`.
class ExtendedDiagonals {
 public:
  void reset(std::size_t references) {
    slots_.resize(std::bit_ceil(4 * references + 1024));
    ++round_;
  }

  /// The query position up to which `diagonal` is done, to read and to raise.
  std::int32_t& reach(std::uint32_t diagonal) {
    Slot& slot = slots_[((diagonal * kHashMultiplier) >> 32) & (slots_.size() - 1)];
    if (slot.round != round_ || slot.diagonal != diagonal) slot = {round_, diagonal, 0};
    return slot.reach;
  }

 private:
  struct Slot {
    std::uint64_t round;
    std::uint32_t diagonal;
    std::int32_t reach;
  };
  std::vector<Slot> slots_;
  std::uint64_t round_ = 0;
};

struct Extension {
  std::int32_t length = 0;
  std::int32_t score = 0;
};

/// A run of steps is one number, its score less a small part for each step, so that the best is a plain maximum.
inline constexpr std::int32_t kStepsPerScore = 2 * kMaxPieceBases;
constexpr std::int32_t step_of(int score) { return score * kStepsPerScore - 1; }

/// The best-scoring run of `step_at(0)`, `step_at(1)` and so on, until the score has fallen `max_drop` below it.
template <class StepAt>
Extension extend(std::int32_t max_drop, StepAt step_at) {
  std::int32_t best = 0;
  std::int32_t run = 0;
  for (std::ptrdiff_t step = 0; run > best - max_drop * kStepsPerScore; ++step) {
    run += step_at(step);
    best = std::max(best, run);
  }
  const std::int32_t length = -best & (kStepsPerScore - 1);
  return {length, (best + length) / kStepsPerScore};
}

}  // namespace ncdseq::engines::dna
