#pragma once

// The bits of one block. Unlike the lanes it also shortens codes that come out too long, as zlib does, which about one
// full block of DNA in a hundred needs.

#include <array>
#include <cstdint>

#include "engines/ncd/gzip/deflate_format.hpp"

namespace ncdseq::engines::gzip {

/// How often a block uses each symbol.
using BlockCounts = std::array<std::uint16_t, kSymbolSlots>;

/// The block's end is counted here.
std::uint32_t block_bits(BlockCounts counts);

}  // namespace ncdseq::engines::gzip
