// The queries' open frames are translated, their seeds screened by sketch, and the survivors extended under BLOSUM62.
//
// The seeds of thousands of reads are sorted by key, so that a table is read once for them all, from its start to its
// end. Each query then takes its hits in its own order, on which ExtendedDiagonals depends.

#include "engines/dna/protein_copies.hpp"

#include <algorithm>

#include "engines/dna/protein_extension.hpp"
#include "engines/dna/radix_sort.hpp"

namespace ncdseq::engines::dna {
namespace {

// Weaker copies are as likely to be chance even beside a strong one.
constexpr int kMinSaving = 22 * kUnitsPerBit;
/// Only these are followed into other genomes, or into the bases. Following weaker ones changes no call.
constexpr int kStrongSaving = 32 * kUnitsPerBit;
/// About seven residues in ten the same. Below that, the bases save less than the protein.
constexpr int kCloseSavingPerResidue = 3 * kUnitsPerBit / 2;

constexpr std::size_t kHitsAhead = 16;

}  // namespace

void ProteinCopyFinder::draw_probes(Range queries, std::vector<ProteinProbe>& probes) {
  constexpr std::int32_t kAround = kSketchOffsets.size();
  constexpr std::int32_t kLead = 3;
  probes.clear();
  if (queries.empty()) return;
  const std::int32_t* const bias_before = queries_.bias_before.data();
  for (std::size_t frame = queries_.each[queries.begin].first_frame; frame < queries_.each[queries.end - 1].end_frame;
       ++frame) {
    const std::uint32_t start = queries_.frame_starts[frame];
    for (std::uint32_t at = start; at + kLeastSeedResidues <= start + queries_.frames[frame].codons; ++at) {
      const std::int32_t bias =
          (bias_before[at - kLead + kAround] - bias_before[at - kLead]) / (kUnitsPerHalfBit * ProteinProbe::kBiasStep);
      const std::uint32_t key = protein_key(&queries_.residues[at]);
      probes.emplace_back(at, key, std::clamp(bias, 0, ProteinProbe::kMostBias));
    }
  }
  for (const int shift : {kKeyBits - 16, kKeyBits - 8})
    sort_by_byte(probes, spare_probes_, [=](ProteinProbe probe) { return probe.key() >> shift & 255; });
}

void ProteinCopyFinder::take(std::span<const Strands> queries) {
  queries_.assign(queries);
  draw_probes({0, queries.size()}, probes_);
}

void ProteinCopyFinder::file_hits(const SeedSection& section, std::size_t table) {
  const auto ahead = [&](std::size_t hit) { return seed_hits_[std::min(hit + 2 * kHitsAhead, seed_hits_.size() - 1)]; };
  const std::size_t first_place = places_.size();
  places_.resize(first_place + seed_hits_.size());
  std::uint32_t position = 0;
  Found found;
  for (std::size_t i = 0; i < seed_hits_.size(); ++i) {
    section.prefetch_place(ahead(i).entry);
    prefetch(&found_[ahead(i).position]);
    const bool is_next = std::exchange(position, seed_hits_[i].position) != seed_hits_[i].position;
    found = {is_next ? static_cast<std::uint32_t>(first_place + i) : found.first, is_next ? 1 : found.count + 1};
    found_[position][table] = found;
    places_[first_place + i] = section.place_of(seed_hits_[i].entry);
  }
}

bool ProteinCopyFinder::find_hits(const OpenShard& shard, std::span<const ProteinProbe> probes, std::size_t budget) {
  places_.clear();
  const auto screens_all = [&](TableKind table) {
    return shard.for_each_section(table, probes, [&](const SeedSection& section, std::span<const ProteinProbe> own) {
      seed_hits_.clear();
      if (!screen_sketches(section, queries_.residues.data(), own, design_of(table, shard.index.density()).min_score,
                           budget - places_.size(), seed_hits_))
        return false;
      file_hits(section, table - kLargeProteinSeeds);
      return true;
    });
  };
  return screens_all(kLargeProteinSeeds) && screens_all(kSmallProteinSeeds);
}

void ProteinCopyFinder::screen(const OpenShard& shard, std::size_t most_hits) {
  // Chance gives a probe a few hits. A gene with a relative in every reference gives it thousands.
  constexpr std::size_t kMostHitsPerProbe = 10;
  most_hits_ = most_hits;
  found_.assign(queries_.residues.size(), {});
  is_screened_ = find_hits(shard, probes_, kMostHitsPerProbe * probes_.size());
}

// A seed with too many hits keeps an even sample. Its query's nearest relatives share rarer seeds with it as well.
void ProteinCopyFinder::gather_hits(std::size_t query) {
  const auto& own = queries_.each[query];
  hits_.clear();
  for (std::uint32_t position = own.first_position; position < own.end_position; ++position) {
    for (const Found& later : found_[std::min<std::size_t>(position + kHitsAhead, found_.size() - 1)])
      prefetch(places_.data() + later.first);
    for (const auto [first, count] : found_[position]) {
      const std::size_t stride = count > most_hits_ ? count / most_hits_ + 1 : 1;
      for (std::size_t i = stride > 1 ? (position - own.first_position) % stride : 0; i < count; i += stride)
        hits_.push_back({position, places_[first + i]});
    }
  }
}

void ProteinCopyFinder::extend_hit(const OpenShard& shard, std::size_t query, Hit hit, std::vector<Copy>& copies) {
  const auto& [length, first_position, end_position, first_frame, end_frame] = queries_.each[query];
  const Place diagonal = hit.place.after(-3 * std::int64_t{hit.position - first_position});
  if (extended_.covers(diagonal, hit.position)) return;
  const std::uint32_t reference = shard.index.references().holding(hit.place.point());
  const auto [before, after, score] = extend_protein(&queries_.residues[hit.position], shard.bases, hit.place,
                                                     shard.index.references()[reference].positions);
  const std::uint32_t first = hit.position - before;
  const std::int32_t codons = before + after;
  const std::int32_t saving =
      score * kUnitsPerHalfBit - (queries_.bias_before[first + codons] - queries_.bias_before[first]);
  if (saving < kMinSaving) return;
  extended_.note(diagonal, first + codons);

  const std::span<const std::uint32_t> frame_starts = queries_.frame_starts;
  const std::uint32_t frame_index =
      first_frame + run_holding(frame_starts.first(end_frame).subspan(first_frame), hit.position);
  const OpenFrame& frame = queries_.frames[frame_index];
  const OpenFrame copied{frame.strand, frame.start + 3 * (first - frame_starts[frame_index]),
                         static_cast<std::uint32_t>(codons)};
  const auto begin = static_cast<std::int32_t>(copied.forward_start(length));
  const bool is_reversed = hit.place.is_reversed() != (frame.strand != 0);
  const auto on_frame =
      static_cast<std::int64_t>(hit.place.after(-3 * before - std::int64_t{copied.start}).code()) >> 1;
  const std::int64_t line = hit.place.is_reversed() ? -on_frame : on_frame;
  copies.push_back({reference, begin, begin + 3 * codons, saving, line, line, true, is_reversed, {}});

  if (saving < kStrongSaving) return;
  if (saving >= kCloseSavingPerResidue * codons) {
    anchor_merits_.push_back({reference, static_cast<std::uint32_t>(saving)});
    const std::uint32_t position = copied.start + 3 * (codons / 2);
    anchors_.push_back({static_cast<std::int32_t>(frame.strand == 0 ? position : length - position),
                        Place(hit.place.after(3 * (codons / 2 - before)).point(), is_reversed)});
  }
  shard.links.prefetch_span(hit.place);
  leaders_.push_back(hit);
}

void ProteinCopyFinder::extend_hits(const OpenShard& shard, std::size_t query, std::vector<Copy>& copies) {
  const auto prefetch_hit = [&](std::size_t hit) {
    const std::uint8_t* const around = shard.bases + hits_[std::min(hit, hits_.size() - 1)].place.point() / 4;
    prefetch(around - 24);
    prefetch(around + 24);
  };
  for (std::size_t i = 0; i < std::min(kHitsAhead, hits_.size()); ++i) prefetch_hit(i);
  for (std::size_t i = 0; i < hits_.size(); ++i) {
    prefetch_hit(i + kHitsAhead);
    extend_hit(shard, query, hits_[i], copies);
  }
}

void ProteinCopyFinder::follow_leaders(const OpenShard& shard) {
  hits_.clear();
  for (const Hit& leader : leaders_) shard.links.prefetch_links(leader.place);
  for (const Hit& leader : leaders_)
    shard.links.for_each_follower(leader.place, [&](Place place) { hits_.push_back({leader.position, place}); });
  leaders_.clear();
}

// Only the nearest references' identities bear on a confidence.
void ProteinCopyFinder::keep_best_anchors(std::size_t query, Shortlist& shortlist) {
  constexpr std::size_t kLeastAnchors = 3;
  constexpr std::size_t kBasesPerAnchor = 128;
  const std::size_t length =
      shortlist.keeps_all() ? SIZE_MAX : kLeastAnchors + queries_.each[query].bases / kBasesPerAnchor;
  if (anchors_.size() <= length) return;
  const std::span is_kept = shortlist.choose(anchor_merits_, length);
  std::erase_if(anchors_, [&](const Anchor& anchor) { return is_kept[&anchor - anchors_.data()] == 0; });
}

void ProteinCopyFinder::find(const OpenShard& shard, std::size_t query, Shortlist& shortlist,
                             std::vector<Copy>& copies) {
  if (!is_screened_) {
    std::fill(&found_[queries_.each[query].first_position], &found_[queries_.each[query].end_position],
              std::array<Found, 2>{});
    draw_probes({query, query + 1}, own_probes_);
    find_hits(shard, own_probes_, SIZE_MAX);
  }
  gather_hits(query);
  extended_.reset(hits_.size());
  anchors_.clear();
  anchor_merits_.clear();
  extend_hits(shard, query, copies);
  // Followers have followers. They may take as long as the most hits would.
  std::size_t room = std::min<std::size_t>(most_hits_, 1 << 20) * queries_.each[query].bases / 16;
  while (!leaders_.empty()) {
    follow_leaders(shard);
    hits_.resize(std::min(hits_.size(), room));
    room -= hits_.size();
    extend_hits(shard, query, copies);
  }
  keep_best_anchors(query, shortlist);
}

}  // namespace ncdseq::engines::dna
