#pragma once

#include <string>
#include <vector>

namespace ncdseq::sequence {

/// The paths, with each folder replaced by the sequence files below it, sorted. Missing paths are refused.
std::vector<std::string> find_sequence_files(const std::vector<std::string>& paths);

/// A file's name without its folder and its sequence and compression suffixes.
std::string file_stem(const std::string& path);

}  // namespace ncdseq::sequence
