#pragma once

// What an output may not replace.

#include <string>

namespace ncdseq::results {

/// Refuses an output that is this ncdseq file, or one of the files that it was made from.
void keep_from_overwriting(const std::string& path, const std::string& output);

/// What a file holds, as far as that decides whether it may be written again.
enum class Content { kReplaceable, kSimulatedReads, kSequences, kTaxdump, kHdf5, kBinary };

/// Tables, pages and BIOM files are replaceable, as is a path without a file.
Content content_of(const std::string& path);

/// For a message: "sequences".
std::string describe(Content content);

}  // namespace ncdseq::results
