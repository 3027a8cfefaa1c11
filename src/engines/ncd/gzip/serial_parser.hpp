#pragma once

// zlib's parse of one text of any length, for what the lanes do not model: the sliding window, the limits on its
// search, and the end of a block.
//
// zlib walks through every earlier place with the same three bytes, some 500 in a window of DNA. Here the places with
// the same eight bytes come first, then six, then three, and each walk stops at the longest match that the one before
// can have missed. Whether zlib would have walked as far as a place follows from counting the places of each hash.

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "engines/ncd/gzip/serial_pricer.hpp"

namespace ncdseq::engines::gzip {

class SerialParser {
 public:
  /// Parses on from where it stopped, in a text that agrees with the last one to `kLookAhead` bytes past there, until
  /// it reaches `end`. Takes capitals and the join, followed by `kLookAhead` bytes that are neither.
  void parse(std::string_view text, std::size_t end);
  static constexpr std::size_t kLookAhead = kMaxMatch + 16;
  /// Starts another text.
  void restart();

  /// Without their ends.
  [[nodiscard]] const std::vector<BlockCounts>& blocks() const { return blocks_; }
  /// Whether a match may lie on the very edge of the window, where it depends on when zlib slides its buffer.
  [[nodiscard]] bool touched_edge() const { return touched_edge_; }

 private:
  static constexpr std::size_t kRing = 1 << 15;
  static constexpr std::array<unsigned, 3> kWordBytes{8, 6, kMinMatch};

  struct Match {
    unsigned length = 0;
    unsigned gap = 0;
  };

  /// For each word's hash, its places from the last backwards. Positions are kept modulo 65,536 and never cleared, so
  /// that the tables fit the cache: a word that is not in the window leads to other words, as a shared hash does.
  struct Chains {
    std::array<std::uint16_t, kRing> last{};
    std::array<std::uint16_t, kRing> steps_back{};
  };

  void insert(std::size_t position);
  [[nodiscard]] Match better_than(unsigned length, std::size_t position) const;

  std::string_view text_;
  std::array<Chains, kWordBytes.size()> chains_;
  std::array<std::uint16_t, kRing> places_of_hash_{};
  std::array<std::uint16_t, kRing> places_before_{};  // with the same hash as zlib's, modulo 65,536
  std::size_t position_ = 0;
  Match match_;  // of that position
  unsigned tokens_ = 0;
  bool touched_edge_ = false;
  std::vector<BlockCounts> blocks_;
};

}  // namespace ncdseq::engines::gzip
