#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engines/dna/alphabet.hpp"

namespace ncdseq::engines::dna {

/// A run of codons without a stop.
struct OpenFrame {
  std::uint32_t strand;
  std::uint32_t start;  ///< In bases along its own strand.
  std::uint32_t codons;

  /// Where it starts along the forward strand of a sequence of `length` bases.
  [[nodiscard]] std::size_t forward_start(std::size_t length) const {
    return strand == 0 ? start : length - start - 3 * codons;
  }
};

/// Mycoplasmas and their kin, and many mitochondria, read TGA as tryptophan: NCBI's genetic code 4.
enum class GeneticCode : std::uint8_t { kStandard, kTgaIsTryptophan };

/// The open frames of at least `min_codons`, which is positive, in all six frames.
void find_open_frames(const Strands& strands, std::uint32_t min_codons, std::vector<OpenFrame>& frames,
                      GeneticCode code = GeneticCode::kStandard);

/// The open frames of a reference that look like genes: those that longer ones leave mostly uncovered. Ordered by
/// strand, then start. The genetic code is the one under which they fill it.
std::vector<OpenFrame> find_genes(const Strands& strands);

}  // namespace ncdseq::engines::dna
