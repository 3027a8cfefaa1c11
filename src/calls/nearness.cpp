#include "ncdseq/calls/nearness.hpp"

#include <limits>

namespace ncdseq::calls {

// The least of each of some interleaved groups takes one pass of vector instructions. Relatives lie side by side, so
// the nearest fall in different groups.
float bound_on_nearest(std::span<const float> distances, std::size_t count) {
  constexpr std::size_t kGroups = 32;
  constexpr float kAny = std::numeric_limits<float>::max();
  if (count == 0 || count > kGroups) return kAny;
  std::array<float, kGroups> least;
  least.fill(kAny);
  for (; distances.size() >= kGroups; distances = distances.subspan(kGroups)) {
    for (std::size_t i = 0; i < kGroups; ++i) least[i] = distances[i] < least[i] ? distances[i] : least[i];
  }
  float bound = kAny;
  for (const float candidate : least) {
    std::uint32_t within = 0;
    for (const float other : least) within += other <= candidate ? 1 : 0;
    bound = std::min(bound, within >= count ? candidate : kAny);
  }
  return bound;
}

}  // namespace ncdseq::calls
