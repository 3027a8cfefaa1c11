#pragma once

// Copies: stretches of a query that resemble a stretch of a reference.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engines/dna/alphabet.hpp"
#include "engines/dna/part.hpp"

namespace ncdseq::engines::dna {

struct Copy {
  std::uint32_t reference;
  std::int32_t begin;  ///< In bases along the query's forward strand.
  std::int32_t end;
  std::int32_t saving;          ///< In code length units, before paying for its address.
  std::int64_t first_diagonal;  ///< Source less query position, in bases. Near values differ by a short gap.
  std::int64_t last_diagonal;
  bool translated;
  bool reversed;
  Differences differences;  ///< Only of a copy of bases.
};

/// A place where a strand of a query lines up with a part's bases.
struct Anchor {
  std::uint32_t strand;
  std::int32_t position;
  std::uint32_t source;
};

/// What a reference's copies save together.
struct Chain {
  std::uint32_t reference;
  std::int32_t saving;
  bool reversed;
  std::int32_t explained_bases;  ///< Those with so near a copy that nothing else about the reference matters.
  Differences differences;
};

/// Picks each reference's best series of copies, each paying for its address.
class Chainer {
 public:
  /// The chains that save anything. They last until the next call.
  std::span<const Chain> chain(const Part& part, std::span<const Copy> copies, std::size_t known_bases);

 private:
  struct Link {
    std::int32_t saving = 0;
    std::int32_t reversed_lead = 0;  ///< The saving of reversed copies less that of the others.
    Differences differences{};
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
