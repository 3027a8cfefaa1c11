#pragma once

// The units and kinds that all of the `dna` compressor shares. See docs/dna-compressor.md.

#include <cstddef>
#include <cstdint>

namespace ncdseq::engines::dna {

/// Code lengths are integers, in units of 1 / kUnitsPerBit bits.
inline constexpr int kUnitsPerBit = 16;
inline constexpr int kUnitsPerHalfBit = kUnitsPerBit / 2;

/// What a base costs with no model.
inline constexpr std::int32_t kPlainBaseCost = 2 * kUnitsPerBit;

/// A query is a small sample of a genome, and is weighed with caution. A gene is compared with its like, in full.
enum class ReferenceKind : std::uint8_t { kGenomes, kGenes };

/// Whether a reference has the length of a cell's genome rather than of a virus or a gene.
constexpr bool is_large(std::uint64_t reference_length) { return reference_length >= 200'000; }

/// Long queries are coded in stretches, which keeps time linear, scratch memory bounded and sums within 32 bits.
inline constexpr std::size_t kMaxStretchBases = 4096;

/// Under a second of work. A longer query cannot be saved halfway, so a stop abandons it.
inline constexpr std::size_t kLongQueryStepBases = 1 << 21;

}  // namespace ncdseq::engines::dna
