#pragma once

// Bases that say nothing about the organism become unknown, and so cost nothing under any reference.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engines/dna/alphabet.hpp"

namespace ncdseq::engines::dna {

/// Sequencing adapters, with the index and the poly-A or poly-G tail that follow one.
void hide_adapters(std::span<std::uint8_t> bases);

/// Periods up to 12. Every reference would have a chance opinion on their unit, and the repeat would multiply it into
/// certainty.
void hide_simple_repeats(std::span<std::uint8_t> bases);

/// Copies of earlier bases, on either strand: a repeat of any period counts once.
void hide_own_copies(std::span<std::uint8_t> bases);

/// If the mates overlap, `first` becomes their fragment, without what either read beyond its end.
bool merge_mates(Bases& first, const Bases& second);

/// A reference, without adapters and simple repeats.
void encode_reference(std::string_view text, Strands& strands);

/// Leaves each base of a query that is evidence, once. Returns how many each mate has.
std::array<std::uint32_t, 2> distil_query(std::vector<std::string>& mates);

}  // namespace ncdseq::engines::dna
