#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "engines/ncd/gzip/match_key.hpp"
#include "engines/ncd/gzip/seeds.hpp"

namespace ncdseq::engines::gzip {

/// zlib never copies from the first byte of its input, so it matters where a text stands.
enum class Place { kStartOfInput, kAfterJoin };

/// Finds the best match of every position within its own text.
class OwnMatchFinder {
 public:
  /// Writes one for each position.
  void find(std::string_view text, Place place, const Seed* seeds, OwnMatch* matches);

 private:
  // A position plus the stamp of its text's start. Earlier texts have lower stamps, so tables are rarely cleared.
  using Stamp = std::uint16_t;

  MatchKey best_in_bucket(std::string_view text, unsigned position, Stamp source, MatchKey previous) const;

  std::vector<Stamp> last_of_word_ = std::vector<Stamp>(word_count(kMaxWordBases));
  std::vector<Stamp> last_of_bucket_ = std::vector<Stamp>(bucket_count(kMaxWordBases));
  std::vector<Stamp> earlier_in_bucket_ = std::vector<Stamp>(kWindowBytes);
  unsigned start_ = 1;
  unsigned first_source_ = 0;
};

}  // namespace ncdseq::engines::gzip
