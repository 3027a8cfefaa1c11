#pragma once

#include <string>
#include <vector>

#include "ncdseq/sequence/query_reader.hpp"

namespace ncdseq::sequence {

/// As `find_sequence_files`, without index reads, and for `Pairing::kTwoFiles` with each R1 before its own R2.
/// Refuses a file that is given twice.
std::vector<std::string> find_query_files(const std::vector<std::string>& paths, Pairing pairing);

}  // namespace ncdseq::sequence
