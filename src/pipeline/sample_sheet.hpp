#pragma once

#include <string>
#include <vector>

namespace ncdseq::pipeline {

struct Sample {
  std::string name;
  std::vector<std::string> paths;
  bool paired = false;
};

/// Reads the columns `sample`, `r1` and, if there is one, `r2`. Rows of one sample are its lanes.
std::vector<Sample> read_sheet(const std::string& path);

}  // namespace ncdseq::pipeline
