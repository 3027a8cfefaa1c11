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

#include "engines/ncd/gzip/deflate_format.hpp"

namespace ncdseq::engines::gzip {

/// How often a block uses each symbol.
using BlockCounts = std::array<std::uint16_t, kSymbolSlots>;

class SerialParser {
 public:
  /// Takes capitals and the join, and `kOverread` bytes after them that are neither. Returns no blocks if a match may
  /// lie on the very edge of the window, where it depends on when zlib slides its buffer.
  const std::vector<BlockCounts>& parse(std::string_view text);

 private:
  static constexpr std::size_t kRing = 1 << 15;
  static constexpr std::array<unsigned, 3> kWordBytes{8, 6, kMinMatch};

  struct Match {
    unsigned length = 0;
    unsigned gap = 0;
  };

  /// For each word's hash, its places from the last backwards. A place is a stamp: its position plus `first_stamp_`.
  struct Chains {
    std::vector<std::uint32_t> last = std::vector<std::uint32_t>(1 << 16);
    std::vector<std::uint16_t> steps_back = std::vector<std::uint16_t>(kRing);
  };

  void insert(std::size_t position);
  [[nodiscard]] Match better_than(unsigned length, std::size_t position) const;

  std::string_view text_;
  std::array<Chains, kWordBytes.size()> chains_;
  std::vector<std::uint16_t> places_of_hash_ = std::vector<std::uint16_t>(kRing);
  std::vector<std::uint16_t> places_before_ = std::vector<std::uint16_t>(kRing);  // with the same hash, modulo 65,536
  std::uint32_t first_stamp_ = 0;
  std::vector<BlockCounts> blocks_;
};

}  // namespace ncdseq::engines::gzip
