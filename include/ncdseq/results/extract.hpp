#pragma once

#include <string>
#include <vector>

#include "ncdseq/analysis/call_counts.hpp"

namespace ncdseq::results {

struct ExtractOptions {
  std::string result;
  std::vector<std::string> taxa;  ///< Names, taxids, or "unclassified".
  bool excludes = false;          ///< Write all but theirs.
  double min_confidence = analysis::kDefaultMinConfidence;
  std::vector<std::string> queries;  ///< Where the result's query files are now, if they have moved.
  std::string output;
  std::string mates;    ///< Without it, mates are interleaved.
  std::string singles;  ///< For the single reads of a sample that has pairs too.
};

/// Copies the reads that are called to the taxa or below them, from the files that were classified.
void extract_reads(const ExtractOptions& options);

}  // namespace ncdseq::results
