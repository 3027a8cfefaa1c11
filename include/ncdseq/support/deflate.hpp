// The zlib format, by ISA-L, which is several times faster than zlib's own quickest level.
#pragma once

#include <optional>

#include "ncdseq/support/bytes.hpp"

namespace ncdseq {

Bytes deflated(std::string_view bytes);

/// Nothing unless `packed` is sound and holds `size` bytes.
std::optional<Bytes> inflated(std::string_view packed, std::size_t size);

}  // namespace ncdseq
