#pragma once

#include <string>
#include <string_view>

namespace ncdseq::sequence {

/// Whether `bases` holds only A, C, G and T.
bool is_plain(std::string_view bases);

/// IUPAC codes are complemented too.
std::string reverse_complement(std::string_view bases);

}  // namespace ncdseq::sequence
