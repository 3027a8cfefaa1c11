#pragma once

#include <string>
#include <vector>

#include "ncdseq/support/error.hpp"

namespace ncdseq::sequence {

/// What a folder is searched for. Only reads may be BAM.
enum class Wanted { kReferences, kReads };

/// The sequence files below a folder, sorted. One without any is refused.
std::vector<std::string> list_folder(const std::string& folder, Wanted wanted, Examples& others);

/// The paths, with each folder replaced by the sequence files below it, sorted. Missing paths are refused.
std::vector<std::string> find_sequence_files(const std::vector<std::string>& paths,
                                             Wanted wanted = Wanted::kReferences);

bool has_bam_suffix(std::string name);
/// As in reads.fq, reads.fq.gz or reads.bam.
bool has_sequence_suffix(std::string name);

/// A file's name without its folder and its sequence and compression suffixes.
std::string file_stem(const std::string& path);

}  // namespace ncdseq::sequence
