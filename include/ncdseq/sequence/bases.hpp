#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ncdseq/support/hash.hpp"

namespace ncdseq::sequence {

/// Whether `bases` holds only A, C, G and T.
bool is_plain(std::string_view bases);

/// Whether `piece`, cut from `mate`, has a say in a call: it is not all N, and the mate is not very short.
bool is_informative(std::string_view mate, std::string_view piece);

/// IUPAC codes are complemented too.
std::string reverse_complement(std::string_view bases);

/// A hash that is the same for `bases` and their reverse complement.
std::uint64_t strand_neutral_hash(std::string_view bases);

/// As a sequencer might read them. The rates are for each base.
std::string with_errors(std::string_view bases, double substitution_rate, double indel_rate, Random& random);

}  // namespace ncdseq::sequence
