// The seeds of thousands of queries are looked up together, section by section. Then each query's hits are aligned.
//
// - Look-ups miss the cache, so they are prefetched some seeds ahead, and the bases some queries ahead.
// - A query has a budget of hits, which goes to its rarest seeds first, and only the references with the most hits are
//   aligned. So neither a repeat family nor half a million copies of 16S make it slow.

#include "engines/dna/base_copies.hpp"

#include <algorithm>

#include "engines/dna/radix_sort.hpp"

namespace ncdseq::engines::dna {
namespace {

/// A fuller bucket is read only if the query's budget reaches it.
constexpr std::uint32_t kMostUncrowdedEntries = 64;
/// A seed that was met by its check byte alone aligns less.
constexpr std::int32_t kLeastAlignedBits = 20;

/// The top bit of each of eight bytes that is `value`, among the first `count`.
std::uint64_t bytes_equal_to(std::uint8_t value, const std::uint8_t* bytes, std::size_t count) {
  constexpr std::uint64_t kLowBits = 0x7f7f7f7f7f7f7f7f;
  const std::uint64_t word = eight_at(bytes) ^ value * 0x0101010101010101U;
  return ~(((word & kLowBits) + kLowBits) | word | kLowBits) &
         ~std::uint64_t{0} >> (64 - 8 * std::min(count, sizeof word));
}

}  // namespace

void BaseCopyFinder::take(std::span<const Strands> queries) {
  queries_ = queries;
  seed_bases_ = 0;
}

void BaseCopyFinder::draw_seeds(std::uint32_t seed_bases) {
  seed_bases_ = seed_bases;
  seeds_.clear();
  probes_.clear();
  seed_starts_.assign(1, 0);
  for (const Strands& query : queries_) {
    for_each_base_seed(query[0], static_cast<int>(seed_bases), [&](const BaseSeed& seed) {
      probes_.push_back({seed.key, static_cast<std::uint32_t>(seeds_.size()), seed.check});
      seeds_.push_back(
          {seed.key, static_cast<std::uint16_t>(seed.centre.point()), seed.check, seed.centre.is_reversed()});
    });
    seed_starts_.push_back(seeds_.size());
  }
  sort_by_byte(probes_, spare_probes_, [](Probe probe) { return probe.key() >> (kKeyBits - 8); });
}

void BaseCopyFinder::look_up_in(const SeedSection& section, std::span<const Probe> probes) {
  constexpr std::size_t kProbesAhead = 16;
  const auto ahead = [&](std::size_t place) { return probes[std::min(place, probes.size() - 1)]; };
  const std::size_t earlier = places_.size();
  for (std::size_t i = 0; i < probes.size(); ++i) {
    section.prefetch_bucket(ahead(i + 2 * kProbesAhead).key());
    prefetch(section.checks_of(section.entries_of(ahead(i + kProbesAhead).key())));
    prefetch(&seeds_[ahead(i + kProbesAhead).seed]);
    const Range entries = section.entries_of(probes[i].key());
    QuerySeed& seed = seeds_[probes[i].seed];
    seed.first_place = places_.size();
    seed.count = entries.size();
    if (entries.size() > kMostUncrowdedEntries) continue;
    const std::uint8_t* const checks = section.checks_of(entries);
    for (std::size_t first = 0; first < entries.size(); first += sizeof(std::uint64_t)) {
      std::uint64_t same = bytes_equal_to(probes[i].check, checks + first, entries.size() - first);
      for (; same != 0; same &= same - 1) places_.emplace_back(entries.begin + first + std::countr_zero(same) / 8);
    }
    seed.count = places_.size() - seed.first_place;
  }
  for (std::size_t i = earlier; i < places_.size(); ++i) {
    section.prefetch_place(places_[std::min(i + 2 * kProbesAhead, places_.size() - 1)].code());
    places_[i] = section.place_of(places_[i].code());
  }
}

void BaseCopyFinder::look_up(const OpenShard& shard) {
  if (seed_bases_ != shard.outline.seed_bases) draw_seeds(shard.outline.seed_bases);
  marks_.resize(shard.index.references().size());
  places_.clear();
  for (QuerySeed& seed : seeds_) seed.first_place = seed.count = 0;
  shard.for_each_section<Probe>(kBaseSeeds, probes_, [&](const SeedSection& section, std::span<const Probe> probes) {
    look_up_in(section, probes);
    return true;
  });
}

std::span<const BaseCopyFinder::QuerySeed> BaseCopyFinder::seeds_of(std::size_t query) const {
  if (query >= queries_.size()) return {};
  return std::span(seeds_).subspan(seed_starts_[query], seed_starts_[query + 1] - seed_starts_[query]);
}

void BaseCopyFinder::add_hit(const OpenShard& shard, Anchor anchor) {
  prefetch(shard.bases + anchor.place.point() / 4 - 24);
  prefetch(shard.bases + anchor.place.point() / 4 + 24);
  hits_.push_back({anchor, shard.index.references().holding(anchor.place.point())});
}

void BaseCopyFinder::gather_hits(const OpenShard& shard, std::size_t query, std::size_t most_hits) {
  const auto add = [&](const QuerySeed& seed, Place place) {
    add_hit(shard, {seed.centre, Place(place.point(), place.is_reversed() != seed.is_reversed)});
  };
  crowded_seeds_.clear();
  for (const QuerySeed& seed : seeds_of(query)) {
    if (seed.count > kMostUncrowdedEntries) {
      crowded_seeds_.push_back(&seed);
      continue;
    }
    for (const Place place : std::span(places_).subspan(seed.first_place, seed.count)) add(seed, place);
  }
  std::ranges::sort(crowded_seeds_, {}, [](const QuerySeed* seed) { return std::pair(seed->count, seed); });
  for (const QuerySeed* seed : crowded_seeds_) {
    if (hits_.size() >= most_hits) break;
    const SeedSection section = shard.index.section_of(shard.outline.tables[kBaseSeeds], seed->key);
    const Range entries = section.entries_of(seed->key);
    const std::uint8_t* const checks = section.checks_of(entries);
    // The seed that overruns the budget gives an even sample.
    const std::size_t stride = (entries.size() - 1) / (most_hits - hits_.size()) + 1;
    for (std::size_t i = seed->key % stride; i < entries.size(); i += stride) {
      if (checks[i] == seed->check) add(*seed, section.place_of(entries.begin + i));
    }
    if (shard.streams) shard.index.release(section);
    if (stride > 1) break;
  }
  const std::size_t most_with_followers = std::max(most_hits, 2 * hits_.size());
  for (std::size_t i = 0; i < hits_.size() && hits_.size() < most_with_followers; ++i) {
    const Anchor leader = hits_[i].anchor;
    shard.links.for_each_follower(leader.place, [&](Place place) { add_hit(shard, {leader.position, place}); });
  }
}

void BaseCopyFinder::keep_likeliest(Shortlist& shortlist) {
  if (hits_.size() <= shortlist.length()) return;
  votes_.clear();
  for (const Hit& hit : hits_) {
    std::uint32_t& mark = marks_[hit.reference];
    if (mark == 0) {
      votes_.push_back({hit.reference, 0});
      mark = votes_.size();
    }
    ++votes_[mark - 1].merit;
  }
  if (votes_.size() > shortlist.length()) {
    const std::span is_kept = shortlist.choose(votes_, shortlist.length());
    std::erase_if(hits_, [&](const Hit& hit) { return is_kept[marks_[hit.reference] - 1] == 0; });
  }
  for (const Shortlist::Entry& entry : votes_) marks_[entry.reference] = 0;
}

void BaseCopyFinder::align_hits(const OpenShard& shard, const Bases& strand, bool is_reversed,
                                std::vector<Copy>& copies) {
  const auto is_on_strand = [&](const Hit& hit) { return hit.anchor.place.is_reversed() == is_reversed; };
  if (std::ranges::none_of(hits_, is_on_strand)) return;
  // A gene is aligned to many of its kin, and its pieces chain well enough.
  aligner_.take(strand, shard.index.holds_genomes());
  const auto length = static_cast<std::int32_t>(strand.size());
  // Room for the seven to fifteen copies of an rRNA operon, and for a noisy read that is found in many pieces.
  const std::size_t most_alignments = 16 + length / 32;
  for (const Hit& hit : hits_) {
    if (!is_on_strand(hit)) continue;
    const std::int32_t position = is_reversed ? length - hit.anchor.position : hit.anchor.position;
    const auto source = static_cast<std::int64_t>(hit.anchor.place.point());
    const std::uint32_t last = marks_[hit.reference];
    const std::uint32_t count = last == 0 ? 0 : covered_[last - 1].count;
    bool is_done = count >= most_alignments;
    for (std::uint32_t next = last; next != 0 && !is_done; next = covered_[next - 1].earlier) {
      const Covered& covered = covered_[next - 1];
      is_done = position >= covered.begin && position <= covered.end && source - position >= covered.least_diagonal &&
                source - position <= covered.most_diagonal;
    }
    if (is_done) continue;
    const Alignment found =
        aligner_.align(shard.bases, shard.index.references()[hit.reference].positions, position, source);
    if (found.bits < kLeastAlignedBits) continue;
    covered_.push_back(
        {found.begin, found.end, found.least_diagonal, found.most_diagonal, hit.reference, last, count + 1});
    marks_[hit.reference] = covered_.size();
    const std::int32_t begin = is_reversed ? length - found.end : found.begin;
    copies.push_back({.reference = hit.reference,
                      .begin = begin,
                      .end = begin + found.end - found.begin,
                      .saving = found.bits * kUnitsPerBit,
                      .first_diagonal = is_reversed ? found.last_diagonal : found.first_diagonal,
                      .last_diagonal = is_reversed ? found.first_diagonal : found.last_diagonal,
                      .translated = false,
                      .reversed = is_reversed,
                      .differences = found.differences});
  }
  for (const Covered& covered : covered_) marks_[covered.reference] = 0;
  covered_.clear();
}

void BaseCopyFinder::find(const OpenShard& shard, std::size_t query, std::span<const Anchor> anchors,
                          Shortlist& shortlist, std::vector<Copy>& copies) {
  const auto for_first_places = [&](std::size_t later, auto visit) {
    for (const QuerySeed& seed : seeds_of(query + later)) {
      if (seed.count > 0 && seed.count <= kMostUncrowdedEntries) visit(places_[seed.first_place]);
    }
  };
  for_first_places(2, [&](Place place) { shard.links.prefetch_span(place); });
  for_first_places(1, [&](Place place) {
    prefetch(shard.bases + place.point() / 4);
    shard.links.prefetch_links(place);
  });

  // Enough hits for some dozen seeds in each of a few hundred references.
  constexpr std::size_t kHitsForAnyQuery = 2048;
  constexpr std::size_t kHitsPerBase = 8;
  const Strands& strands = queries_[query];
  hits_.clear();
  gather_hits(shard, query,
              kHitsForAnyQuery + kHitsPerBase * strands[0].size() +
                  (shortlist.keeps_all() ? strands[0].size() * shard.index.references().size() / 4 : 0));
  for (const Anchor& anchor : anchors) add_hit(shard, anchor);
  keep_likeliest(shortlist);
  for (const bool is_reversed : {false, true}) align_hits(shard, strands[is_reversed ? 1 : 0], is_reversed, copies);
}

}  // namespace ncdseq::engines::dna
