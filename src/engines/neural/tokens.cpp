#include "ncdseq/engines/neural/tokens.hpp"

#include <algorithm>

namespace ncdseq::neural {
namespace {

// HyenaDNA's numbering.
constexpr char kCls = 0;
constexpr char kSep = 1;
constexpr char kPad = 4;
constexpr char kUnknown = 6;

constexpr auto kTokenOfLetter = [] {
  std::array<char, 256> tokens{};
  tokens.fill(kUnknown);
  char next = kUnknown;
  for (const unsigned char letter : std::string_view("ACGTN")) tokens[letter] = ++next;
  return tokens;
}();

}  // namespace

void append_tokens(std::string_view bases, std::size_t window, std::string& tokens) {
  tokens.append(window - bases.size(), kPad);
  tokens += kCls;
  std::ranges::transform(bases, std::back_inserter(tokens),
                         [](unsigned char letter) { return kTokenOfLetter[letter]; });
  tokens += kSep;
}

std::uint64_t Windowing::count(std::uint64_t length) const {
  if (length <= window || mode == Mode::kFirstWindow) return length > 0 ? 1 : 0;
  return 1 + (length - window + step() - 1) / step();
}

Range Windowing::place(std::uint64_t index, std::uint64_t length) const {
  const std::uint64_t end = std::min(index * step() + window, length);
  return {end - std::min(window, length), end};
}

std::uint64_t Windowing::weight(std::uint64_t index, std::uint64_t length) const {
  const Range bases = place(index, length);
  return mode == Mode::kChunked ? bases.end - index * window : bases.size();
}

}  // namespace ncdseq::neural
