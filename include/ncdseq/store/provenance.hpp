#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ncdseq/support/bytes.hpp"

namespace ncdseq::store {

struct InputFile {
  std::string role;  ///< The option that named it.
  std::string path;
  std::uint64_t checksum = 0;
  NCDSEQ_FIELDS(role, path, checksum)
};

/// How a file was made. Its inputs' content and its settings are a run's identity; paths and notes are not.
struct Provenance {
  std::map<std::string, std::string> settings;  ///< Those that affect results, by option name.
  std::vector<InputFile> inputs;
  std::map<std::string, std::string> notes;  ///< The command line, the time and the libraries' versions.
  NCDSEQ_FIELDS(settings, inputs)

  /// The value of a setting, or nothing.
  [[nodiscard]] std::string setting(const std::string& name) const;
  [[nodiscard]] std::vector<InputFile> inputs_of(const std::string& role) const;
};

/// What makes `now` another run than `before`, in words; empty if they are the same run.
std::string describe_changes(const Provenance& before, const Provenance& now);

}  // namespace ncdseq::store
