#include "ncdseq/calls/tally.hpp"

#include <array>

namespace ncdseq::calls {
namespace {

// Each share takes a byte, by its square root: the small ones matter most. A missing likeness reads as all 0.
constexpr std::array kShares{&Likeness::copied, &Likeness::aligned, &Likeness::substitutions, &Likeness::gaps,
                             &Likeness::phased};
constexpr int kMostInByte = 255;

}  // namespace

void Nearest::offer(double distance, const Likeness& likeness) {
  std::uint64_t bytes = 0;
  for (const auto share : kShares)
    bytes = bytes << 8 | std::lrint(kMostInByte * std::sqrt(std::min(likeness.*share, 1.0F)));
  key_ = std::min(key_, key_of(distance) | (kNoLikeness - bytes));
}

Likeness Nearest::likeness() const {
  Likeness likeness;
  int shift = kLikenessBits;
  for (const auto share : kShares) {
    const float root = static_cast<float>(~key_ >> (shift -= 8) & kMostInByte) / kMostInByte;
    likeness.*share = root * root;
  }
  return likeness;
}

}  // namespace ncdseq::calls
