#pragma once

#include <map>
#include <string>

namespace ncdseq::workflow {

std::string program_version();

/// The libraries in use, and the vector kernels' instruction set.
std::map<std::string, std::string> library_versions();

/// What a new file notes of its making: those versions, the command and the time.
std::map<std::string, std::string> notes_for(const std::string& command_line);

}  // namespace ncdseq::workflow
