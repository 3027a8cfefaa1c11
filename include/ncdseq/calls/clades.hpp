#pragma once

#include <cstdint>
#include <vector>

#include "ncdseq/support/fields.hpp"

namespace ncdseq::calls {

/// Under `dna`, related references share the context model of one of them. A small database has a clade for each.
struct Clades {
  std::vector<std::uint32_t> representatives;
  std::vector<std::uint32_t> of_reference;
  NCDSEQ_FIELDS(representatives, of_reference)
};

}  // namespace ncdseq::calls
