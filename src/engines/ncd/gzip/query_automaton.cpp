#include "engines/ncd/gzip/query_automaton.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace ncdseq::engines::gzip {
namespace {

constexpr std::uint32_t kNoState = UINT32_MAX;

/// Stands for the words that start at the same places in the query.
struct WordClass {
  std::uint32_t longest = 0;
  std::uint32_t shorter = kNoState;                 // The class of the longest prefix that starts at more places.
  std::uint32_t bytes_left = 0;                     // From the last of the places to the query's end.
  std::array<std::uint32_t, kLetterSlots> after{};  // The class with a letter put in front, or 0.
};

std::vector<WordClass> classes_of(std::string_view query) {
  std::vector<WordClass> classes(1);
  classes.reserve(2 * query.size() + 1);
  std::uint32_t whole = 0;
  // zlib never copies from the first byte.
  for (std::uint32_t bytes_left = 1; bytes_left < query.size(); ++bytes_left) {
    const unsigned letter = letter_symbol(query[query.size() - bytes_left]);
    std::uint32_t prefix = std::exchange(whole, classes.size());
    classes.push_back({bytes_left, 0, bytes_left});
    for (; prefix != kNoState && classes[prefix].after[letter] == 0; prefix = classes[prefix].shorter) {
      classes[prefix].after[letter] = whole;
    }
    if (prefix == kNoState) continue;
    const std::uint32_t seen = classes[prefix].after[letter];
    classes[whole].shorter = seen;
    if (classes[seen].longest == classes[prefix].longest + 1) continue;
    // Only the shorter words of that class start here too.
    const std::uint32_t split = classes.size();
    classes.push_back(classes[seen]);
    classes[split].longest = classes[prefix].longest + 1;
    classes[whole].shorter = classes[seen].shorter = split;
    for (; prefix != kNoState && classes[prefix].after[letter] == seen; prefix = classes[prefix].shorter) {
      classes[prefix].after[letter] = split;
    }
  }
  return classes;
}

}  // namespace

QueryAutomaton::QueryAutomaton(std::string_view query) : bytes_(query.size()) {
  const std::vector<WordClass> classes = classes_of(query);
  std::vector<std::uint32_t> shortest_first(classes.size());
  std::iota(shortest_first.begin(), shortest_first.end(), 0);
  std::ranges::sort(shortest_first, {}, [&](std::uint32_t i) { return classes[i].longest; });
  steps_.resize(classes.size() * kLetterSlots);
  for (std::size_t letter = 0; letter < steps_by_.size(); ++letter)
    steps_by_[letter] = &steps_[letter % kLetterSlots * classes.size()];
  for (const std::uint32_t i : shortest_first) {
    const WordClass& from = classes[i];
    for (unsigned letter = 0; letter < kLetterSlots; ++letter) {
      Step& step = steps_[letter * classes.size() + i];
      if (const std::uint32_t to = from.after[letter]) {
        step = {to, classes[to].bytes_left << 16 | (from.longest + 1)};
      } else if (from.shorter != kNoState) {
        step = steps_[letter * classes.size() + from.shorter];
      }
    }
  }
}

}  // namespace ncdseq::engines::gzip
