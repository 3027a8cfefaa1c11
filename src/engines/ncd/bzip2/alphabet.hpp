#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace ncdseq::engines::bzip2 {

using Bytes = std::vector<std::uint8_t>;

// Letters, and the lengths of runs. A DNA text has a dozen.
constexpr std::size_t kMaxLetters = 62;
constexpr std::size_t kMaxSymbols = kMaxLetters + 2;

}  // namespace ncdseq::engines::bzip2
