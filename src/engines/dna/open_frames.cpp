#include "engines/dna/open_frames.hpp"

#include <algorithm>
#include <tuple>

namespace ncdseq::engines::dna {

namespace {

std::vector<OpenFrame> genes_under(const Strands& strands, GeneticCode code) {
  constexpr std::size_t kMinGeneCodons = 60;
  const std::size_t length = strands[0].size();
  std::vector<OpenFrame> frames;
  find_open_frames(strands, std::clamp<std::size_t>(length / 4, 1, kMinGeneCodons), frames, code);
  std::stable_sort(frames.begin(), frames.end(), [](auto& a, auto& b) { return a.codons > b.codons; });

  std::vector<OpenFrame> genes;
  std::vector<std::uint8_t> covered(length);
  for (const OpenFrame& frame : frames) {
    const std::span span = std::span(covered).subspan(frame.forward_start(length), 3 * frame.codons);
    if (2 * std::count(span.begin(), span.end(), 1) > std::ssize(span)) continue;
    std::fill(span.begin(), span.end(), 1);
    genes.push_back(frame);
  }
  std::sort(genes.begin(), genes.end(),
            [](auto& a, auto& b) { return std::tie(a.strand, a.start) < std::tie(b.strand, b.start); });
  return genes;
}

/// The share of a reference in genes too long for chance.
double long_gene_share(std::span<const OpenFrame> genes, std::size_t length) {
  constexpr std::uint32_t kLongGeneCodons = 300;
  double bases = 0;
  for (const OpenFrame& gene : genes) bases += gene.codons >= kLongGeneCodons ? 3 * gene.codons : 0;
  return bases / static_cast<double>(length);
}

}  // namespace

void find_open_frames(const Strands& strands, std::uint32_t min_codons, std::vector<OpenFrame>& frames,
                      GeneticCode code) {
  constexpr std::array<std::uint8_t, 3> kTga{3, 2, 0};
  const bool reads_through = code == GeneticCode::kTgaIsTryptophan;
  frames.clear();
  for (std::uint32_t strand = 0; strand < 2; ++strand) {
    const Bases& bases = strands[strand];
    for (std::uint32_t phase = 0; phase < 3; ++phase) {
      std::uint32_t codons = 0;
      std::uint32_t at = phase;
      for (; at + 3 <= bases.size(); at += 3) {
        // Stops are frequent and long frames rare, so only the latter are worth a branch.
        const bool is_read_through = reads_through && std::equal(kTga.begin(), kTga.end(), &bases[at]);
        const std::uint32_t open = residue_at(&bases[at]) != kStop || is_read_through ? ~0U : 0;
        if ((codons & ~open) >= min_codons) frames.push_back({strand, at - 3 * codons, codons});
        codons = (codons + 1) & open;
      }
      if (codons >= min_codons) frames.push_back({strand, at - 3 * codons, codons});
    }
  }
}

std::vector<OpenFrame> find_genes(const Strands& strands) {
  // Long genes fill over half of a prokaryote under its own code. Where G and C are common, TGA is the only frequent
  // stop, and reading through it opens long frames by chance.
  constexpr double kFilledShare = 0.45;
  constexpr double kLeastGain = 1.4;
  constexpr std::uint32_t kMostGcPerMille = 450;
  constexpr std::size_t kLeastBases = 10'000;
  const std::size_t length = strands[0].size();
  std::vector<OpenFrame> genes = genes_under(strands, GeneticCode::kStandard);
  if (length < kLeastBases) return genes;
  const double share = long_gene_share(genes, length);
  if (share >= kFilledShare || gc_per_mille(strands[0]) > kMostGcPerMille) return genes;
  std::vector<OpenFrame> others = genes_under(strands, GeneticCode::kTgaIsTryptophan);
  return long_gene_share(others, length) > std::max(kFilledShare, kLeastGain * share) ? others : genes;
}

}  // namespace ncdseq::engines::dna
