#pragma once

#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "ncdseq/runtime/farm.hpp"

namespace ncdseq::cli {

struct Option {
  std::string name;   ///< Also its key in a config file. A one-letter name is typed with one dash.
  std::string value;  ///< What help calls its value: empty for a switch, and ending in "..." for a list.
  std::string help;
  char letter = 0;  ///< Its short form.

  [[nodiscard]] bool takes_list() const { return value.ends_with("..."); }
  /// "-r, --reference PATH..."
  [[nodiscard]] std::string synopsis() const;
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

struct Command {
  std::string name;
  std::string operands;  ///< Empty for none, and ending in "..." for a list.
  std::string summary;
  std::string example;
  std::vector<OptionGroup> groups;
  void (*run)(const Arguments&, runtime::Farm&);
  bool resumable = false;  ///< A signal stops it at a checkpoint, where it would kill another command.

  [[nodiscard]] const Option* find(const std::string& option) const;
};

/// Every command, with the options that all of them share.
const std::vector<Command>& commands();
const Command& find_command(const std::string& name);

Command build_command();
Command classify_command();
Command merge_command();
Command sweep_command();
Command profile_command();
Command extract_command();
Command export_command();
Command info_command();
Command crossval_command();
Command distance_command();
Command evaluate_command();
Command simulate_command();
Command report_command();
Command train_command();
Command import_command();

}  // namespace ncdseq::cli
