#include "ncdseq/analysis/findings.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/presence.hpp"

namespace ncdseq::analysis {
namespace {

using ReadHit = AlignedReads::Hit;

/// A species that is present, or a relative, while it takes its reads.
struct Member {
  std::uint32_t species;
  Judgement judgement;
  std::uint32_t reference;
  double own_reads;
  Coverage coverage;
  double reads = 0;
  double depth = 0;
};

class ReadSharer {
 public:
  ReadSharer(const AlignedReads& reads, std::vector<Member>& members, bool are_amplicons)
      : reads_(reads), member_of_species_(reads.species().size()), are_amplicons_(are_amplicons) {
    for (Member& member : members) {
      member_of_species_[member.species] = &member;
      const labels::TaxonId genus = reads.species()[member.species].genus;
      if (genus != labels::kNone && !are_amplicons && !member.judgement.has_relative)
        members_of_genus_[genus].push_back(&member);
    }
  }

  void share(const AlignedReads::Read& read) {
    find_takers(read);
    double all = 0;
    for (const Member* taker : takers_) all += taker->own_reads;
    for (Member* taker : takers_) {
      const double part = static_cast<double>(read.copies) * taker->own_reads / all;
      taker->reads += part;
      const auto own = std::ranges::find(read.hits, taker->species, &ReadHit::species);
      if (own == read.hits.end()) continue;
      const auto span = static_cast<double>(reads_.references()[own->reference].span);
      taker->depth += part * (are_amplicons_ ? 1 : static_cast<double>(own->bases.size()) / span);
      if (const auto on_best = std::ranges::find(read.hits, taker->reference, &ReadHit::reference);
          on_best != read.hits.end())
        taker->coverage.add(on_best->bases);
    }
  }

 private:
  void find_takers(const AlignedReads::Read& read) {
    takers_.clear();
    for (const ReadHit& hit : read.hits) {
      Member* const member = member_of_species_[hit.species];
      if (!takers_.empty() && !hit.is_nearest) return;
      if (member != nullptr && hit.divergence <= member->judgement.most_divergence &&
          !std::ranges::contains(takers_, member))
        takers_.push_back(member);
    }
    if (!takers_.empty()) return;
    // A strain has genes that its species' references lack. Those are called no lower than its genus.
    if (const auto kin = members_of_genus_.find(read.genus); kin != members_of_genus_.end()) takers_ = kin->second;
  }

  const AlignedReads& reads_;
  std::vector<Member*> member_of_species_;
  std::unordered_map<labels::TaxonId, std::vector<Member*>> members_of_genus_;
  bool are_amplicons_;
  std::vector<Member*> takers_;
};

Finding describe(const AlignedReads& reads, std::uint32_t species, const SpeciesEvidence& evidence,
                 const Judgement& judgement) {
  return {.species = reads.species()[species].name,
          .taxon = reads.species()[species].taxon,
          .status = judgement.status,
          .reference = reads.references()[evidence.best_reference().first].name,
          .own_reads = evidence.divergences.reads_within(judgement.most_divergence),
          .breadth = NAN,
          .evenness = judgement.evenness,
          .identity = 1 - evidence.divergences.mean(judgement.most_divergence)};
}

}  // namespace

Findings find_species(const Sample& sample, bool are_amplicons) {
  AlignedReads reads(sample);
  const std::vector<SpeciesEvidence> evidence = gather_evidence(reads);
  are_amplicons |= sample.feature_reads || reads.are_genes();
  const std::vector<Judgement> judgements = are_amplicons ? judge_amplicons(evidence) : judge_genomes(evidence);

  Findings findings;
  std::vector<Member> members;
  for (std::uint32_t species = 0; species < evidence.size(); ++species) {
    const Judgement& judgement = judgements[species];
    if (judgement.status == Status::kAbsent) continue;
    const Finding finding = describe(reads, species, evidence[species], judgement);
    (judgement.status == Status::kPartial ? findings.partial : findings.found).push_back(finding);
    if (judgement.status == Status::kPartial) continue;
    const std::uint32_t reference = evidence[species].best_reference().first;
    members.push_back({species, judgement, reference, static_cast<double>(finding.own_reads),
                       Coverage(reads.references()[reference].span)});
  }

  ReadSharer sharer(reads, members, are_amplicons);
  reads.for_each([&](const AlignedReads::Read& read) {
    findings.reads += read.copies;
    sharer.share(read);
  });

  double depths = 0;
  for (const Member& member : members) depths += member.depth;
  double explained = 0;
  for (std::size_t i = 0; i < members.size(); ++i) {
    // Rounding the running sum keeps the total.
    const std::int64_t before = std::llround(explained);
    findings.found[i].reads = std::llround(explained += members[i].reads) - before;
    findings.found[i].abundance = members[i].depth / depths;
    findings.found[i].breadth = members[i].coverage.breadth();
  }
  findings.unexplained = findings.reads - std::llround(explained);
  for (auto* list : {&findings.found, &findings.partial}) {
    std::ranges::sort(*list, [](const Finding& a, const Finding& b) {
      return std::tie(a.status, b.reads, b.own_reads, a.species, a.taxon) <
             std::tie(b.status, a.reads, a.own_reads, b.species, b.taxon);
    });
  }
  return findings;
}

}  // namespace ncdseq::analysis
