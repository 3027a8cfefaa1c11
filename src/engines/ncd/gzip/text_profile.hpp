#pragma once

#include <cstdint>
#include <string_view>

#include "engines/ncd/gzip/deflate_format.hpp"

namespace ncdseq::engines::gzip {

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

  /// Whether zlib's search is never cut short, given whether a match depended on its short search.
  [[nodiscard]] bool is_searched_in_full(bool relied_on_short_search) const {
    return busiest_triple <= (relied_on_short_search ? kShortSearchLimit : kSearchLimit);
  }

  /// Whether the kernel takes the text at all: alone, as a query or as a reference.
  [[nodiscard]] bool is_modelled() const {
    return only_capitals && bytes <= kWindowBytes && is_searched_in_full(false);
  }
};

bool has_only_capitals(std::string_view text);

/// Whether zlib may take a match at the very edge of its window, which the kernel treats as outside.
bool may_match_at_window_edge(std::string_view query, std::string_view reference);

}  // namespace ncdseq::engines::gzip
