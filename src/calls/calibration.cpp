#include "ncdseq/calls/calibration.hpp"

#include <algorithm>
#include <cmath>

namespace ncdseq::calls {

void Calibration::add_confidences(const Verdict& verdict, std::size_t lineage_depth, std::vector<float>& out) const {
  constexpr double kSteps = 10'000;  // Hides the last bits, in which maths libraries may differ.
  double above = 1;
  for (std::size_t column = 0; column < verdict.calls.size(); ++column) {
    if (verdict.calls[column] == labels::kNone) {
      out.push_back(NAN);
      continue;
    }
    if (column >= lineage_depth) above = 1;
    above = std::min({above, verdict.most_confidences[column], models[column](verdict.features[column])});
    out.push_back(static_cast<float>(std::round(above * kSteps) / kSteps));
  }
}

}  // namespace ncdseq::calls
