#pragma once

#include "engines/dna/code_lengths.hpp"
#include "engines/dna/index/density.hpp"
#include "engines/dna/index/reference_map.hpp"
#include "ncdseq/calls/clades.hpp"

namespace ncdseq::engines::dna {

/// Cuts the references, whose `order` follows the taxonomy, into a fixed budget of clades. Those whose context models
/// have one size come together.
calls::Clades choose_clades(const labels::Labels& labels, const ReferenceMap& references,
                            std::span<const std::uint32_t> order, ReferenceKind kind, const Density& density);

}  // namespace ncdseq::engines::dna
