#include "engines/dna/protein_seeds.hpp"

#include <algorithm>

#include "engines/dna/seed_table.hpp"
#include "engines/dna/sketches.hpp"

namespace ncdseq::engines::dna {
namespace {

void draw_sketches(int threads, PartDraft& part) {
  const std::span<const std::uint32_t> entries = part.residue_seeds.entries;
  const std::uint8_t* const residues = part.residues.data();
  part.sketches.resize((entries.size() + kBlockEntries - 1) / kBlockEntries);
#pragma omp parallel for num_threads(threads)
  for (std::size_t entry = 0; entry < entries.size(); ++entry) {
    constexpr std::size_t kEntriesAhead = 32;
    __builtin_prefetch(residues + entries[std::min(entry + kEntriesAhead, entries.size() - 1)]);
    const std::uint8_t* const around = residues + entries[entry] - kSketchLead;
    std::uint8_t* const column = &part.sketches[entry / kBlockEntries][entry % kBlockEntries];
    for (std::size_t row = 0; row < kSketchBytes; ++row) {
      column[row * kBlockEntries] = kSketchLetter[around[row]] | kSketchLetter[around[kSketchBytes + row]] << 4;
    }
  }
}

}  // namespace

void translate(const Strands& strands, const OpenFrame& frame, Residues& residues) {
  const std::size_t first = residues.size();
  residues.resize(first + frame.codons + 1, kStop);
  const std::uint8_t* const bases = &strands[frame.strand][frame.start];
  for (std::size_t codon = 0; codon < frame.codons; ++codon) residues[first + codon] = residue_at(bases + 3 * codon);
  // A stop inside an open frame is a TGA under genetic code 4.
  constexpr auto kTryptophan = static_cast<std::uint8_t>(kResidueLetters.find('W'));
  std::ranges::replace(std::span(residues).subspan(first, frame.codons), kStop, kTryptophan);
}

void index_genes(std::span<const Strands> references, std::span<const std::vector<OpenFrame>> genes, int threads,
                 PartDraft& part) {
  part.residues.assign(kResiduePadding, kStop);
  for (std::size_t reference = 0; reference < references.size(); ++reference) {
    for (const std::uint32_t strand : {0, 1}) {
      part.residue_starts.push_back(part.residues.size());
      for (const OpenFrame& gene : genes[reference]) {
        if (gene.strand != strand) continue;
        part.gene_residues.push_back(part.residues.size());
        part.gene_bases.push_back(gene.start);
        translate(references[reference], gene, part.residues);
      }
    }
  }
  part.residue_starts.push_back(part.residues.size());
  part.gene_residues.push_back(part.residues.size());
  part.residues.resize(part.residues.size() + kResiduePadding, kStop);

  const auto seeds_of = [&](std::size_t reference, auto emit) {
    const SeedKind kind = is_large(references[reference][0].size()) ? kLargeReferenceSeeds : kSmallReferenceSeeds;
    const std::uint32_t end = part.residue_starts[2 * reference + 2];
    for (std::uint32_t at = part.residue_starts[2 * reference]; at < end; at += kind.stride) {
      const SeedCodes codes(&part.residues[at]);
      if (codes.has(kind)) emit(codes.bucket(kind), at);
    }
  };
  part.residue_seeds = build_seed_table(kSeedBuckets, references.size(), threads, seeds_of);
  draw_sketches(threads, part);
}

}  // namespace ncdseq::engines::dna
