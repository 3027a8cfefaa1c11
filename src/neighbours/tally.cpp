#include "ncdseq/neighbours/tally.hpp"

#include <bit>

namespace ncdseq::neighbours {

const std::array<std::uint32_t, WeightSum::kStepsPerBit> WeightSum::kMantissas = [] {
  std::array<std::uint32_t, kStepsPerBit> table{};
  for (int step = 0; step < kStepsPerBit; ++step) {
    table[step] = static_cast<std::uint32_t>(std::lround(std::exp2(16 - static_cast<double>(step) / kStepsPerBit)))
                  << 15;
  }
  return table;
}();

double WeightSum::value_at(std::int64_t scale) const {
  constexpr std::int64_t kBinsInDouble = 60;
  if (first_bin_ - scale > kBinsInDouble) return 0;
  const auto factor = std::bit_cast<double>((1023 - kBinBits * (first_bin_ - scale)) << 52);
  return (static_cast<double>(sums_[0]) + static_cast<double>(sums_[1]) * 0x1p-16 +
          static_cast<double>(sums_[2]) * 0x1p-32) *
         factor;
}

}  // namespace ncdseq::neighbours
