#pragma once

#include <string_view>

namespace ncdseq::labels {

/// What a column holds, as far as its name tells.
enum class Role { kUnknown, kId, kRank, kTaxid, kLineage, kGenome, kOtherKnown };

Role role_of(std::string_view typed_name);

}  // namespace ncdseq::labels
