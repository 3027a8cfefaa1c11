#include "engines/dna/open_frames.hpp"

#include <algorithm>
#include <tuple>

namespace ncdseq::engines::dna {

void find_open_frames(const Strands& strands, std::uint32_t min_codons, std::vector<OpenFrame>& frames) {
  frames.clear();
  for (std::uint32_t strand = 0; strand < 2; ++strand) {
    const Bases& bases = strands[strand];
    for (std::uint32_t phase = 0; phase < 3; ++phase) {
      std::uint32_t codons = 0;
      std::uint32_t at = phase;
      for (; at + 3 <= bases.size(); at += 3) {
        // Stops are frequent and long frames rare, so only the latter are worth a branch.
        const std::uint32_t open = residue_at(&bases[at]) != kStop ? ~0U : 0;
        if ((codons & ~open) >= min_codons) frames.push_back({strand, at - 3 * codons, codons});
        codons = (codons + 1) & open;
      }
      if (codons >= min_codons) frames.push_back({strand, at - 3 * codons, codons});
    }
  }
}

std::vector<OpenFrame> find_genes(const Strands& strands) {
  constexpr std::size_t kMinGeneCodons = 60;
  const std::size_t length = strands[0].size();
  std::vector<OpenFrame> frames;
  find_open_frames(strands, std::clamp<std::size_t>(length / 4, 1, kMinGeneCodons), frames);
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

}  // namespace ncdseq::engines::dna
