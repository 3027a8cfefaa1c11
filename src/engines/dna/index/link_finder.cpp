#include "engines/dna/index/link_finder.hpp"

#include <map>
#include <utility>

namespace ncdseq::engines::dna {
namespace {

/// A shorter link saves few seeds, since those near its ends stay.
constexpr std::uint64_t kLeastLinkBases = 128;
/// Genes so alike have over nine in ten of their residues the same, so the leader's seeds find what the follower's
/// would.
constexpr double kLeastIdentity = 0.86;
/// No other leader is tried where one is this near.
constexpr double kAmpleIdentity = 0.985;
constexpr std::size_t kSeedsAhead = 16;

/// The parts of `wanted` that are not taken, which is a map of ends by beginnings.
std::vector<Range> free_parts(const std::map<std::uint64_t, Following>& taken, Range wanted) {
  std::vector<Range> parts;
  auto next = taken.upper_bound(wanted.begin);
  if (next != taken.begin()) wanted.begin = std::max(wanted.begin, std::prev(next)->second.bases.end);
  for (; next != taken.end() && next->first < wanted.end; ++next)
    parts.push_back({std::exchange(wanted.begin, next->second.bases.end), next->first});
  if (wanted.begin < wanted.end) parts.push_back(wanted);
  return parts;
}

}  // namespace

void LinkFinder::start_genus() {
  leaders_.clear();
  slots_.clear();
  filled_ = 0;
}

std::size_t LinkFinder::slot_of(std::uint32_t key, std::uint8_t check) const {
  std::size_t slot = key / 2 & (slots_.size() - 1);
  while (slots_[slot].key != 0 && (slots_[slot].key != key || slots_[slot].check != check))
    slot = (slot + 1) & (slots_.size() - 1);
  return slot;
}

void LinkFinder::add_leader(Range positions, std::span<const BaseSeed> seeds) {
  if (2 * (filled_ + seeds.size()) >= slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(std::bit_ceil(3 * (filled_ + seeds.size()) + 1)))) {
      if (slot.key != 0) slots_[slot_of(slot.key, slot.check)] = slot;
    }
  }
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    prefetch(&slots_[seeds[std::min(i + kSeedsAhead, seeds.size() - 1)].key / 2 & (slots_.size() - 1)]);
    const auto [centre, key, check, is_sparse] = seeds[i];
    Slot& slot = slots_[slot_of(key, check)];
    filled_ += slot.key == 0 ? 1 : 0;
    slot = {key, static_cast<std::uint32_t>(leaders_.size()), check,
            Place(positions.begin + centre.point(), centre.is_reversed())};
  }
  leaders_.push_back(positions);
}

bool LinkFinder::is_same(const Bases& bases, std::size_t at, Place place) const {
  const int reversed = place.is_reversed() ? 1 : 0;
  return bases[at] == (recoded(word_at(packed_bases_, place.point() - reversed) & 3) ^ 3 * reversed);
}

bool LinkFinder::leader_has(const Bases& bases, const Following& following, Range some) const {
  for (std::size_t at = some.begin; at < some.end; ++at) {
    if (!is_same(bases, at, following.leader.after(at - following.bases.begin))) return false;
  }
  return true;
}

LinkFinder::Candidate LinkFinder::extend(const Bases& bases, std::size_t at, Place place, Range leader) const {
  // A run gains where five in six bases are the same.
  constexpr std::int64_t kMismatchPenalty = 6;
  constexpr std::int64_t kMostDrop = 40;
  std::int64_t total_score = 0;
  const auto best_length = [&](std::int64_t direction, std::uint64_t room) {
    std::int64_t best = 0;
    std::uint64_t length = 0;
    for (std::int64_t steps = 0, score = 0; std::cmp_less(steps, room) && score > best - kMostDrop; ++steps) {
      const std::int64_t offset = direction > 0 ? steps : -1 - steps;
      score += 1 - kMismatchPenalty * static_cast<int>(!is_same(bases, at + offset, place.after(offset)));
      length = score > best ? steps + 1 : length;
      best = std::max(best, score);
    }
    total_score += best;
    return length;
  };
  const std::array rooms{place.point() - leader.begin, leader.end - place.point()};
  const std::uint64_t after = best_length(1, std::min(bases.size() - at, rooms[place.is_reversed() ? 0 : 1]));
  const std::uint64_t before = best_length(-1, std::min(at, rooms[place.is_reversed() ? 1 : 0]));
  const auto length = static_cast<double>(before + after + 1);
  return {{{at - before, at + after}, place.after(-static_cast<std::int64_t>(before))},
          1 - (length - static_cast<double>(total_score)) / kMismatchPenalty / length};
}

std::vector<Following> LinkFinder::find(const Bases& bases, std::span<const BaseSeed> seeds) {
  if (leaders_.empty()) return {};
  std::vector<Candidate> candidates;
  extended_.reset(0);
  std::uint64_t amply_led = 0;
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    prefetch(&slots_[seeds[std::min(i + kSeedsAhead, seeds.size() - 1)].key / 2 & (slots_.size() - 1)]);
    const std::uint64_t at = seeds[i].centre.point();
    const Slot& slot = slots_[slot_of(seeds[i].key, seeds[i].check)];
    if (slot.key == 0 || at < amply_led) continue;
    const Place place(slot.centre.point(), slot.centre.is_reversed() != seeds[i].centre.is_reversed());
    const Place diagonal = place.after(-static_cast<std::int64_t>(at));
    if (extended_.covers(diagonal, at)) continue;
    const Candidate found = extend(bases, at, place, leaders_[slot.leader]);
    extended_.note(diagonal, found.following.bases.end);
    if (found.following.bases.size() < kLeastLinkBases || found.identity < kLeastIdentity) continue;
    if (found.identity >= kAmpleIdentity) amply_led = found.following.bases.end;
    candidates.push_back(found);
  }

  std::ranges::stable_sort(candidates, std::greater(), &Candidate::identity);
  std::map<std::uint64_t, Following> taken;
  for (const auto& [following, identity] : candidates) {
    for (const Range part : free_parts(taken, following.bases)) {
      if (part.size() >= kLeastLinkBases)
        taken[part.begin] = {part, following.leader.after(part.begin - following.bases.begin)};
    }
  }
  std::vector<Following> followings;
  followings.reserve(taken.size());
  for (const auto& entry : taken) followings.push_back(entry.second);
  return followings;
}

}  // namespace ncdseq::engines::dna
