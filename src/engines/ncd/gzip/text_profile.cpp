#include "engines/ncd/gzip/text_profile.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "ncdseq/sequence/bases.hpp"
#include "sequence/all_bytes.hpp"

namespace ncdseq::engines::gzip {
namespace {

// Capitals never collide in zlib's hash. Three bits tell A, C, G, T and N apart; other letters share their counters,
// which errs on the safe side.
unsigned count_busiest_triple(std::string_view text) {
  std::array<std::uint16_t, 512> counts{};
  unsigned triple = 0;
  for (const char letter : text) {
    triple = (triple << 3 | (letter & 7)) % counts.size();
    ++counts[triple];
  }
  return *std::max_element(counts.begin(), counts.end());
}

}  // namespace

bool has_only_capitals(std::string_view text) {
  return sequence::all_bytes(text, [](auto letter) { return (letter >= 'A') & (letter <= 'Z'); });
}

TextProfile TextProfile::of(std::string_view text) {
  TextProfile profile{.bytes = text.size()};
  if (text.size() > kWindowBytes) return profile;

  const bool is_plain = sequence::is_plain(text);
  profile.only_capitals = is_plain || has_only_capitals(text);
  profile.letters = is_plain ? kBaseSymbols : 0;
  for (const char letter : is_plain ? "" : text) profile.letters |= 1U << letter_symbol(letter);
  const bool is_short = text.size() < kShortSearchLimit / 3;
  profile.busiest_triple = is_short ? text.size() : count_busiest_triple(text);
  return profile;
}

bool may_match_at_window_edge(std::string_view query, std::string_view reference) {
  // A match of only three bytes would be dropped for its distance.
  constexpr std::size_t kBytes = kMinMatch + 1;
  for (std::size_t position = kEdgeGap - std::min<std::size_t>(kEdgeGap, query.size());
       position + kBytes <= reference.size(); ++position) {
    const std::size_t source = query.size() + position - kEdgeGap;
    if (source + kBytes > query.size()) break;
    if (std::memcmp(&query[source], &reference[position], kBytes) != 0) continue;
    const std::string_view triple = reference.substr(position, kMinMatch);
    if (reference.find(triple) == position && query.find(triple, source + 1) == std::string_view::npos) return true;
  }
  return false;
}

}  // namespace ncdseq::engines::gzip
