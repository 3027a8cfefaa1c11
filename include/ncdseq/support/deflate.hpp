// The zlib format, by ISA-L, which is several times faster than zlib's own quickest level.
#pragma once

#include "ncdseq/support/bytes.hpp"

namespace ncdseq {

Bytes deflated(std::string_view bytes);

/// Throws unless `packed` is sound and holds `size` bytes.
Bytes inflated(std::string_view packed, std::size_t size);

}  // namespace ncdseq
