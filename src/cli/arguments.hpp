#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace ncdseq::cli {

struct Command;

/// Values by option name, as text.
using Values = std::map<std::string, std::vector<std::string>>;

/// What the user asked of a command, by flags and config file. A value that does not parse is an InputError.
class Arguments {
 public:
  Values values;
  std::set<std::string> from_config;  ///< The values that no flag gave.
  std::vector<std::string> operands;
  std::string command_line;

  /// Takes those of a config's values that no flag gave.
  void add_defaults(Values config);

  [[nodiscard]] bool has(const std::string& name) const { return values.contains(name); }
  [[nodiscard]] bool is_on(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> list(const std::string& name) const;
  [[nodiscard]] std::string text(const std::string& name, const std::string& fallback = {}) const;
  [[nodiscard]] std::string required(const std::string& name) const;
  [[nodiscard]] std::optional<std::uint64_t> count(const std::string& name, std::uint64_t least,
                                                   std::uint64_t most = UINT64_MAX) const;
  [[nodiscard]] std::optional<double> number(const std::string& name, double least, double most) const;
  /// 90, 1.5h, 30m, 2d or [D-]HH:MM:SS.
  [[nodiscard]] std::optional<double> seconds(const std::string& name) const;
  /// 512M, 4G, 1.5GiB; megabytes without a unit, as in Slurm.
  [[nodiscard]] std::optional<std::uint64_t> size(const std::string& name, double bare_unit = 1 << 20) const;
};

/// "-k" or "--rule".
std::string dashed(const std::string& name);

/// Parses the words after the command's name, and the config file that they name.
Arguments parse_arguments(const Command& command, std::span<const std::string> words);

/// Reads a TOML file of options: those at its top, and over them those in the command's own [section].
/// Arrays in a [grid] section go to `grid`, if the caller takes one.
Values read_config(const std::string& path, const Command& command, Values* grid = nullptr);

}  // namespace ncdseq::cli
