// The queries' open frames are translated, their seeds screened by sketch, and the survivors extended under BLOSUM62.
//
// The seeds of thousands of reads are sorted by bucket, so that the index streams through the cache once for them all.
// The hits are then sorted back into each query's own order, on which ExtendedDiagonals depends.

#include "engines/dna/protein_copies.hpp"

#include <algorithm>
#include <numeric>

#include "engines/dna/protein_seeds.hpp"
#include "engines/dna/radix_sort.hpp"
#include "ncdseq/engines/dna/dna_model.hpp"

namespace ncdseq::engines::dna {
namespace {

// Weaker copies are as likely to be chance even beside a strong one.
constexpr int kMinSaving = 18 * kUnitsPerBit;

// A stretch with more strong copies in one reference is a repeat, and the rest are passed over. The largest families of
// genes, such as ABC transporters, give a read some dozens.
constexpr std::uint32_t kMostFamilyCopies = 64;
constexpr int kStrongSaving = 32 * kUnitsPerBit;
/// About seven residues in ten the same. Below that, the bases save less than the protein.
constexpr int kCloseSavingPerResidue = 3 * kUnitsPerBit / 2;

// How far ahead to prefetch.
constexpr std::size_t kHitsAhead = 16;

}  // namespace

void ProteinCopyFinder::append_probes(std::size_t query, std::vector<QuerySketch>& probes) const {
  const std::int32_t* const bias_before = queries_.bias_before.data();
  for (std::size_t frame = queries_.each[query].first_frame; frame < queries_.each[query].end_frame; ++frame) {
    const std::uint32_t start = queries_.frame_starts[frame];
    for (std::uint32_t at = start; at < start + queries_.frames[frame].codons; ++at) {
      const SeedCodes codes(&queries_.residues[at]);
      const std::int32_t bias = bias_before[at - kSketchLead + kSketchResidues] - bias_before[at - kSketchLead];
      for (const SeedKind& kind : {kLargeReferenceSeeds, kSmallReferenceSeeds}) {
        if (!codes.has(kind)) continue;
        probes.emplace_back(at, codes.bucket(kind), kind.min_sketch_score + std::max(0, bias / kUnitsPerHalfBit));
      }
    }
  }
}

void ProteinCopyFinder::prepare(std::span<const Strands> queries) {
  queries_.assign(queries);
  probes_.clear();
  for (std::size_t query = 0; query < queries.size(); ++query) append_probes(query, probes_);
  radix_sort(probes_, spare_probes_, kSeedBuckets, [](QuerySketch probe) { return probe.bucket(); });
  group_starts_.resize(probes_.size() + 1);
  std::size_t groups = 0;
  for (std::size_t i = 0; i < probes_.size(); ++i) {
    group_starts_[groups] = i;
    groups += i == 0 || probes_[i].bucket() != probes_[i - 1].bucket() ? 1 : 0;
  }
  group_starts_.resize(groups);
  group_starts_.push_back(probes_.size());
}

bool ProteinCopyFinder::find_hits(const Part& part, std::span<const QuerySketch> probes,
                                  std::span<const std::uint32_t> group_starts, std::size_t max_hits) {
  const auto& [starts, sources] = part.residue_seeds;
  // A bucket far fuller than chance or a gene in every reference would make it is a repeat family.
  const std::size_t max_entries = 256 + 4 * part.lengths.size() + sources.size() / 1024;
  look_ups_.clear();
  for (std::size_t group = 0; group + 1 < group_starts.size(); ++group) {
    const std::uint32_t bucket = probes[group_starts[group]].bucket();
    const std::size_t entries = starts[bucket + 1] - starts[bucket];
    if (entries == 0 || entries > max_entries) continue;
    look_ups_.push_back({group_starts[group], group_starts[group + 1], starts[bucket], starts[bucket + 1]});
  }

  hits_.clear();
  if (!screen_sketches(part, queries_.residues.data(), probes, look_ups_, max_hits, hits_)) return false;
  for (std::size_t i = 0; i < hits_.size(); ++i) {
    __builtin_prefetch(&sources[hits_[std::min(i + 4 * kHitsAhead, hits_.size() - 1)].source]);
    hits_[i].source = sources[hits_[i].source];
  }
  return true;
}

void ProteinCopyFinder::screen(const Part& part) {
  strands_.assign(part.residue_starts);
  if (!part.gene_bases.empty()) genes_.assign(part.gene_residues);
  families_.resize(part.lengths.size());
  first_hits_.clear();
  // Chance gives fewer hits than probes. A gene with a relative in every reference gives thousands of times more.
  if (!find_hits(part, probes_, group_starts_, probes_.size())) return;
  radix_sort(hits_, spare_hits_, queries_.residues.size(), [](SeedHit hit) { return hit.position; });
  // These read beyond the padding of the part's residues, into the arrays around them.
  extensions_.resize(hits_.size() / ShortExtensions::kHits + 1);
  extend_briefly(queries_.residues.data(), part.residues.data(), hits_, extensions_.data());
  std::uint32_t hit = 0;
  for (const auto& query : queries_.each) {
    while (hit < hits_.size() && hits_[hit].position < query.origin) ++hit;
    first_hits_.push_back(hit);
  }
}

Extension ProteinCopyFinder::extension_of(const Part& part, std::size_t hit, Side side) const {
  if (keeps_hits()) {
    const auto& [lengths, scores] = extensions_[hit / ShortExtensions::kHits];
    const std::size_t lane = hit % ShortExtensions::kHits;
    if (scores[side][lane] != ShortExtensions::kUnfinished) return {lengths[side][lane], scores[side][lane]};
  }
  return extend_protein(&queries_.residues[hits_[hit].position], &part.residues[hits_[hit].source], side);
}

void ProteinCopyFinder::add_anchor(const Part& part, const OpenFrame& copied, std::uint32_t query_bases,
                                   std::uint32_t source, std::uint32_t reference_strand) {
  if (part.gene_bases.empty()) return;
  const std::uint32_t middle = copied.codons / 2;
  const std::uint32_t gene = genes_.holding(source);
  const std::uint32_t reference = reference_strand / 2;
  std::uint32_t position = copied.start + 3 * middle;
  std::uint32_t base = part.gene_bases[gene] + 3 * (source + middle - part.gene_residues[gene]);
  if (reference_strand % 2 != 0) {
    position = query_bases - position;
    base = part.lengths[reference] - base;
  }
  anchors_.push_back(
      {copied.strand ^ reference_strand % 2, static_cast<std::int32_t>(position), part.base_starts[reference] + base});
  __builtin_prefetch(&part.packed_bases[anchors_.back().source / 4]);
}

void ProteinCopyFinder::extend_hit(const Part& part, std::size_t query, std::size_t place, std::vector<Copy>& copies) {
  const SeedHit hit = hits_[place];
  const auto& [length, origin, end_position, first_frame, end_frame] = queries_.each[query];
  const auto position = static_cast<std::int32_t>(hit.position);
  if (position < full_families_reach_) {
    const Family& family = families_[strands_.holding(hit.source) / 2];
    if (family.copies >= kMostFamilyCopies && position < family.reach) return;
  }
  std::int32_t& reach = extended_.reach(hit.source - (hit.position - origin));
  if (position < reach) return;
  const Extension right = extension_of(part, place, kRight);
  const Extension left = extension_of(part, place, kLeft);
  reach = position + right.length;
  const std::int32_t first = position - left.length;
  const std::int32_t saving =
      (left.score + right.score) * kUnitsPerHalfBit - (queries_.bias_before[reach] - queries_.bias_before[first]);
  if (saving < kMinSaving) return;

  const std::uint32_t frame_index =
      first_frame + run_holding(std::span(queries_.frame_starts).first(end_frame).subspan(first_frame), position);
  const OpenFrame& frame = queries_.frames[frame_index];
  const OpenFrame copied{frame.strand, frame.start + 3 * (first - queries_.frame_starts[frame_index]),
                         static_cast<std::uint32_t>(reach - first)};
  const auto begin = static_cast<std::int32_t>(copied.forward_start(length));
  const std::uint32_t reference_strand = strands_.holding(hit.source);
  if (saving >= kStrongSaving) {
    if (saving >= kCloseSavingPerResidue * (reach - first))
      add_anchor(part, copied, length, hit.source - left.length, reference_strand);
    Family& family = families_[reference_strand / 2];
    family = {position < family.reach ? family.copies + 1 : 1, std::max(family.reach, reach)};
    if (family.copies >= kMostFamilyCopies) full_families_reach_ = std::max(full_families_reach_, family.reach);
  }
  const std::int64_t diagonal = std::int64_t{3} * (hit.source - left.length) - copied.start;
  copies.push_back({reference_strand / 2,
                    begin,
                    begin + 3 * (reach - first),
                    saving,
                    diagonal,
                    diagonal,
                    true,
                    reference_strand % 2 != frame.strand,
                    {}});
}

void ProteinCopyFinder::extend_hits(const Part& part, std::size_t query, std::size_t first_hit,
                                    std::vector<Copy>& copies) {
  for (std::size_t i = first_hit; i < hits_.size() && hits_[i].position < queries_.each[query].end_position; ++i) {
    const SeedHit ahead = hits_[std::min(i + kHitsAhead, hits_.size() - 1)];
    if (!keeps_hits()) __builtin_prefetch(&part.residues[ahead.source]);
    __builtin_prefetch(&queries_.bias_before[ahead.position]);
    extend_hit(part, query, i, copies);
  }
}

void ProteinCopyFinder::find(const Part& part, std::size_t query, std::vector<Copy>& copies) {
  extended_.reset(part.lengths.size());
  full_families_reach_ = 0;
  anchors_.clear();
  const std::size_t earlier = copies.size();
  if (keeps_hits()) {
    extend_hits(part, query, first_hits_[query], copies);
  } else {
    screen_and_extend(part, query, copies);
  }
  for (const Copy& copy : std::span(copies).subspan(earlier)) families_[copy.reference] = {};
}

void ProteinCopyFinder::screen_and_extend(const Part& part, std::size_t query, std::vector<Copy>& copies) {
  constexpr std::size_t kProbesPerRound = 256;
  std::array<std::uint32_t, kProbesPerRound + 1> singly;
  std::iota(singly.begin(), singly.end(), 0);
  spare_probes_.clear();
  append_probes(query, spare_probes_);
  for (std::span<const QuerySketch> rest = spare_probes_; !rest.empty();) {
    const std::span round = rest.first(std::min(kProbesPerRound, rest.size()));
    find_hits(part, round, std::span(singly).first(round.size() + 1), SIZE_MAX);
    extend_hits(part, query, 0, copies);
    rest = rest.subspan(round.size());
  }
}

}  // namespace ncdseq::engines::dna
