#pragma once

#include <cstdint>
#include <string_view>

#include "distance/gzip/deflate_format.hpp"

namespace ncdseq::distance::gzip {

/// What decides whether the kernel's model of zlib holds for a text.
struct TextProfile {
  std::size_t bytes = 0;
  /// Bit `letter_symbol(c)` is set for each letter c of the text.
  std::uint32_t letters = 0;
  /// No three bytes occur more often than this.
  unsigned busiest_triple = 0;
  bool only_capitals = true;

  static TextProfile of(std::string_view text);

  /// The profile of this text, a space and another. The three triples that hold the space may share any hash.
  [[nodiscard]] TextProfile joined(const TextProfile& other) const {
    return {bytes + 1 + other.bytes, letters | other.letters | 1U << kJoinSymbol,
            busiest_triple + 3 + other.busiest_triple, only_capitals && other.only_capitals};
  }

  /// Whether zlib always finds the best match, unless it is in its short search.
  [[nodiscard]] bool is_modelled() const {
    return only_capitals && bytes <= kWindowBytes && busiest_triple <= kSearchLimit;
  }

  [[nodiscard]] bool may_cut_short_search() const { return busiest_triple > kShortSearchLimit; }
};

}  // namespace ncdseq::distance::gzip
