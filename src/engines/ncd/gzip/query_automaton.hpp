#pragma once

// The matches of any text in one query, at one look-up for each letter. It is the suffix automaton of the query read
// backwards (Blumer et al. 1985), and a text is read backwards too: the state after a position then stands for the
// longest match that starts there.

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "engines/ncd/gzip/deflate_format.hpp"

namespace ncdseq::engines::gzip {

class QueryAutomaton {
 public:
  struct Step {
    std::uint32_t next;
    /// The bytes from the nearest source to the query's end, above a limit in 16 bits: a match is one longer than the
    /// last, or as long as the limit.
    std::uint32_t match;
  };

  /// Takes a modelled query.
  explicit QueryAutomaton(std::string_view query);
  QueryAutomaton(const QueryAutomaton&) = delete;
  QueryAutomaton& operator=(const QueryAutomaton&) = delete;

  /// From each state, the first of which is 0. Takes a capital or `kNoLetter`.
  [[nodiscard]] const Step* steps_by(std::uint8_t letter) const { return steps_by_[letter]; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::size_t bytes_;
  std::vector<Step> steps_;  // by letter, so that those of the four bases lie close together
  std::array<const Step*, 'Z' + 1> steps_by_{};
};

}  // namespace ncdseq::engines::gzip
