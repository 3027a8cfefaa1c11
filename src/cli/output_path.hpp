#pragma once

#include <string>

#include "cli/arguments.hpp"

namespace ncdseq::cli {

/// The value of an output `option`. It is refused if an operand or another option names the same file.
std::string output_path(const Arguments& arguments, const std::string& option = "output");

}  // namespace ncdseq::cli
