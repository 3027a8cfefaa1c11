#include "engines/dna/copies.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <tuple>
#include <utility>

namespace ncdseq::engines::dna {
namespace {

// How many earlier copies one may follow directly.
constexpr std::size_t kLookBack = 16;

// A copy's address costs about the log of the number of places that it could have come from. Chance copies of bases are
// far more common than their scores say.
constexpr std::int32_t kBaseCopySurcharge = 14 * kUnitsPerBit;

constexpr std::uint64_t kUsualGenomeBases = 1'000'000;
constexpr std::uint64_t kUsualGeneBases = 1000;

// A copy that resumes the previous one after a gap pays this, and for the gap's length, instead of an address.
constexpr std::int32_t kGapCost = 5 * kUnitsPerBit;

/// log2(value + 1) in code length units, linear between powers of two.
std::int32_t log_cost(std::uint64_t value) {
  const auto whole_bits = static_cast<std::int32_t>(std::bit_width(value + 1)) - 1;
  return (whole_bits - 1) * kUnitsPerBit + static_cast<std::int32_t>(((value + 1) * kUnitsPerBit) >> whole_bits);
}

std::int32_t start_cost_of(const Copy& copy, std::int32_t address_cost) {
  return address_cost + (copy.translated ? 0 : kBaseCopySurcharge);
}

/// That there is a copy says more than how close it is, so its first bits count twice as much as the rest.
std::int32_t weigh_saving(const Index& index, std::int32_t saving, std::size_t query_length) {
  constexpr std::int32_t kFirstBits = 64 * kUnitsPerBit;
  if (index.holds_genomes()) return (saving + std::min(saving, kFirstBits)) / 2;
  // The bonus fades as the copy nears perfection, so that the closest references stay apart.
  const auto plain_cost = static_cast<std::int32_t>(kPlainBaseCost * query_length);
  return saving + std::min(saving, kFirstBits) * (plain_cost - saving) / plain_cost;
}

/// All of the aligned bases at nine in ten the same, and none at three in four.
std::int32_t explained_bases(const Differences& differences) {
  const std::int64_t spare = differences.aligned - 4 * (differences.substitutions + differences.gaps);
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(spare * 5 / 3, 0, differences.aligned));
}

}  // namespace

Chainer::Link Chainer::best_series(std::span<const Copy> copies, std::int32_t address_cost) {
  ending_at_.resize(copies.size());
  best_before_.assign(copies.size() + 1, {});
  for (std::size_t i = 0; i < copies.size(); ++i) {
    const Copy& copy = copies[i];
    const std::int32_t start_cost = start_cost_of(copy, address_cost);
    Link best;
    const auto consider = [&](const Link& before, std::int32_t new_bases, std::int32_t cost) {
      const std::int32_t gain = copy.saving * new_bases / (copy.end - copy.begin) - cost;
      if (before.saving + gain <= best.saving) return;
      best = {before.saving + gain, before.reversed_lead + (copy.reversed ? gain : -gain), before.differences};
      best.differences += copy.differences.share(new_bases, copy.end - copy.begin);
    };
    // Copies are in order of their ends.
    const auto earlier = copies.first(i);
    const auto finished =
        std::partition_point(earlier.begin(), earlier.end(), [&](auto& c) { return c.end <= copy.begin; });
    consider(best_before_[finished - earlier.begin()], copy.end - copy.begin, start_cost);

    for (std::size_t j = i - std::min(i, kLookBack); j < i; ++j) {
      const Copy& previous = copies[j];
      if (ending_at_[j].saving == 0) continue;
      std::int32_t cost = start_cost;
      if (previous.translated == copy.translated && previous.reversed == copy.reversed) {
        cost = std::min(cost, kGapCost + 3 * log_cost(std::abs(copy.first_diagonal - previous.last_diagonal)) / 2);
      }
      // Bases that the previous copy has coded save nothing more.
      consider(ending_at_[j], copy.end - std::max(copy.begin, previous.end), cost);
    }
    ending_at_[i] = best;
    best_before_[i + 1] = best.saving > best_before_[i].saving ? best : best_before_[i];
  }
  return best_before_.back();
}

std::span<const Chain> Chainer::chain(const Index& index, std::span<const Copy> copies, std::size_t known_bases) {
  last_copies_.resize(index.references().size());
  earlier_copies_.resize(copies.size());
  for (std::size_t i = 0; i < copies.size(); ++i)
    earlier_copies_[i] = std::exchange(last_copies_[copies[i].reference], i + 1);

  chains_.clear();
  for (const Copy& copy : copies) {
    const std::uint32_t reference = copy.reference;
    const std::int32_t length_cost = log_cost(index.references()[reference].length);
    const std::int32_t address_cost =
        length_cost + log_cost(known_bases) / 2 - index.density().address_rebate_bits * kUnitsPerBit;
    // A series starts with a copy that pays for its own address, and most do not.
    const std::int32_t gain = copy.saving - start_cost_of(copy, address_cost);
    if (gain <= 0 || last_copies_[reference] == 0) continue;
    const std::uint32_t last = std::exchange(last_copies_[reference], 0);
    Link best{gain, copy.reversed ? gain : -gain, copy.differences};
    if (earlier_copies_[last - 1] != 0) {
      own_.clear();
      for (std::uint32_t next = last; next != 0; next = earlier_copies_[next - 1]) own_.push_back(copies[next - 1]);
      std::sort(own_.begin(), own_.end(), [](const Copy& a, const Copy& b) {
        return std::tie(a.end, a.begin, a.saving, a.first_diagonal, a.translated, a.reversed) <
               std::tie(b.end, b.begin, b.saving, b.first_diagonal, b.translated, b.reversed);
      });
      best = best_series(own_, address_cost);
      // Identity is that of the bases, even where the protein saves more.
      if (std::erase_if(own_, [](const Copy& own) { return own.translated; }) > 0)
        best.differences = best_series(own_, address_cost).differences;
    }
    // A near copy is no chance, so it is worth the same in a reference of any length.
    const auto bases = static_cast<std::int32_t>(known_bases);
    const std::int32_t explained = std::min(explained_bases(best.differences), bases);
    const std::int32_t usual_length_cost = log_cost(index.holds_genomes() ? kUsualGenomeBases : kUsualGeneBases);
    const std::int32_t saving = best.saving + (length_cost - usual_length_cost) * explained / bases;
    chains_.push_back({reference, weigh_saving(index, std::clamp(saving, 0, kPlainBaseCost * bases), known_bases),
                       best.reversed_lead > 0, explained, best.differences});
  }
  for (const Copy& copy : copies) last_copies_[copy.reference] = 0;
  return chains_;
}

}  // namespace ncdseq::engines::dna
