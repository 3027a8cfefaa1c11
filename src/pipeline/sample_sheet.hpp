#pragma once

#include <string>
#include <vector>

namespace ncdseq::pipeline {

struct Sample {
  std::string name;
  std::vector<std::string> mate_paths{};  ///< R1 R2, R1 R2, ...
  std::vector<std::string> single_paths{};
  std::string fault{};  ///< Why it cannot be classified, if so.
};

/// Reads ncdseq's columns (`sample`, `r1`, `r2`) or nf-core's. Rows of one sample are its runs or lanes.
std::vector<Sample> read_sheet(const std::string& path);

}  // namespace ncdseq::pipeline
