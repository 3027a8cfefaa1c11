#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "ncdseq/support/range.hpp"

namespace ncdseq::neural {

/// Appends CLS, the upper-case `bases` and SEP, after as much PAD as they lack of a `window`.
void append_tokens(std::string_view bases, std::size_t window, std::string& tokens);

enum class Mode { kChunked, kSliding, kFirstWindow };
inline constexpr auto kModeNames = std::to_array<std::string_view>({"chunked", "sliding", "first-window"});

/// Where a sequence's windows lie. The last one ends with the sequence, so only a short sequence is padded.
struct Windowing {
  Mode mode = Mode::kChunked;
  std::uint64_t window = 0;
  std::uint64_t stride = 0;  ///< Only for sliding.

  [[nodiscard]] std::uint64_t count(std::uint64_t length) const;
  [[nodiscard]] Range place(std::uint64_t index, std::uint64_t length) const;
  /// A window's say in the mean: its bases, less those that a last chunk repeats.
  [[nodiscard]] std::uint64_t weight(std::uint64_t index, std::uint64_t length) const;

 private:
  [[nodiscard]] std::uint64_t step() const { return mode == Mode::kSliding ? stride : window; }
};

}  // namespace ncdseq::neural
