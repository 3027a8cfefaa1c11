// The query's open frames are translated, their seeds screened by sketch, and the survivors extended under BLOSUM62.

#include "distance/dna/protein_copies.hpp"

#include <algorithm>

#include "distance/dna/protein_seeds.hpp"
#include "distance/dna/seed_table.hpp"
#include "ncdseq/distance/dna_model.hpp"

namespace ncdseq::distance::dna {
namespace {

// In half bits.
constexpr int kMaxDrop = 16;

// Weaker copies are as likely to be chance even beside a strong one.
constexpr int kMinSaving = 18 * kUnitsPerBit;

}  // namespace

void ProteinCopyFinder::make_probes(const Part& part) {
  const std::span<const std::uint32_t> starts = part.residue_seeds.starts;
  probes_.clear();
  for (std::size_t frame = 0; frame < query_.frames.size(); ++frame) {
    for (std::uint32_t at = query_.frame_starts[frame]; at < query_.frame_starts[frame] + query_.frames[frame].codons;
         ++at) {
      const SeedCodes codes(&query_.residues[at]);
      const std::int32_t bias =
          query_.bias_before[at - kSketchLead + kSketchResidues] - query_.bias_before[at - kSketchLead];
      for (const SeedKind& kind : {kLargeReferenceSeeds, kSmallReferenceSeeds}) {
        if (!codes.has(kind)) continue;
        __builtin_prefetch(&starts[codes.bucket(kind)]);
        probes_.push_back({at, codes.bucket(kind), 0, 0, kind.min_sketch_score + std::max(0, bias / kUnitsPerHalfBit)});
      }
    }
  }
  // A bucket far fuller than chance or a gene in every reference would make it is a repeat family.
  const std::size_t max_entries = 256 + 4 * part.lengths.size() + part.residue_seeds.entries.size() / 1024;
  for (Probe& probe : probes_) {
    probe.first_entry = starts[probe.bucket];
    probe.end_entry = starts[probe.bucket + 1];
  }
  std::erase_if(probes_, [&](const Probe& probe) {
    return probe.first_entry == probe.end_entry || probe.end_entry - probe.first_entry > max_entries;
  });
}

void ProteinCopyFinder::extend_hit(const Part& part, std::int32_t position, std::uint32_t source,
                                   std::size_t query_length, std::vector<Copy>& copies) {
  std::int32_t& reach = extended_.reach(source - position);
  if (position < reach) return;
  const std::uint8_t* const query = &query_.residues[position];
  const std::uint8_t* const gene = &part.residues[source];
  const auto limit = static_cast<std::int32_t>(query_.residues.size());
  const Extension right = extend(limit, kMaxDrop, [&](std::int32_t i) { return kPairScores[query[i]][gene[i]]; });
  const Extension left =
      extend(limit, kMaxDrop, [&](std::int32_t i) { return kPairScores[query[-1 - i]][gene[-1 - i]]; });
  reach = position + right.length;
  const std::int32_t first = position - left.length;
  const std::int32_t saving =
      (left.score + right.score) * kUnitsPerHalfBit - (query_.bias_before[reach] - query_.bias_before[first]);
  if (saving < kMinSaving) return;

  const std::uint32_t frame_index = run_holding(query_.frame_starts, position);
  const OpenFrame& frame = query_.frames[frame_index];
  const OpenFrame copied{frame.strand, frame.start + 3 * (first - query_.frame_starts[frame_index]),
                         static_cast<std::uint32_t>(reach - first)};
  const auto begin = static_cast<std::int32_t>(copied.forward_start(query_length));
  const std::uint32_t reference_strand = run_holding(part.residue_starts, source);
  copies.push_back({reference_strand / 2, begin, begin + 3 * (reach - first), saving,
                    std::int64_t{3} * (source - left.length) - copied.start, true,
                    reference_strand % 2 != frame.strand});
}

void ProteinCopyFinder::find(const Part& part, const Strands& query, std::vector<Copy>& copies) {
  // Enough to overlap cache misses, and few enough that what was prefetched stays in the cache.
  constexpr std::size_t kProbesPerRound = 256;
  query_.assign(query);
  make_probes(part);
  extended_.reset(part.lengths.size());
  const std::span<const std::uint32_t> sources = part.residue_seeds.entries;
  for (std::size_t first = 0; first < probes_.size(); first += kProbesPerRound) {
    hits_.clear();
    screen_sketches(part, query_.profile.data(),
                    std::span(probes_).subspan(first, std::min(kProbesPerRound, probes_.size() - first)), hits_);
    for (const SeedHit& hit : hits_) {
      __builtin_prefetch(&part.residues[sources[hit.entry] - kResiduePadding]);
      __builtin_prefetch(&part.residues[sources[hit.entry] + kResiduePadding]);
    }
    for (const SeedHit& hit : hits_) extend_hit(part, hit.position, sources[hit.entry], query[0].size(), copies);
  }
}

}  // namespace ncdseq::distance::dna
