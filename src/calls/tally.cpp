#include "ncdseq/calls/tally.hpp"

namespace ncdseq::calls {

const std::array<std::uint32_t, WeightSum::kStepsPerBit> WeightSum::kMantissas = [] {
  std::array<std::uint32_t, kStepsPerBit> table{};
  for (int step = 0; step < kStepsPerBit; ++step) {
    table[step] = static_cast<std::uint32_t>(std::lround(std::exp2(10 - static_cast<double>(step) / kStepsPerBit)))
                  << 15;
  }
  return table;
}();

}  // namespace ncdseq::calls
