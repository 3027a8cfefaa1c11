#include "cli/command.hpp"

#include "ncdseq/support/error.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::cli {

std::string Option::synopsis() const {
  const std::string short_form = letter != 0 ? fmt::format("-{}, ", letter) : "";
  return short_form + dashed(name) + (value.empty() ? "" : " " + value);
}

const Option* Command::find(const std::string& option) const {
  for (const auto& group : groups) {
    for (const Option& each : group.options) {
      if (each.name == option) return &each;
    }
  }
  return nullptr;
}

const std::vector<Command>& commands() {
  static const std::vector<Command> all = [] {
    std::vector<Command> list{
        build_command(),    classify_command(), profile_command(), extract_command(),  export_command(),
        info_command(),     merge_command(),    sweep_command(),   evaluate_command(), crossval_command(),
        distance_command(), simulate_command(), report_command(),  train_command(),    import_command(),
    };
    for (Command& command : list) {
      command.groups.push_back({"General",
                                {{"config", "FILE.toml", "read options from a file; flags win"},
                                 {"threads", "N", "threads for each rank (default: its share of the node's CPUs)", 't'},
                                 {"quiet", "", "show only warnings and errors"},
                                 {"help", "", "show this help", 'h'}}});
    }
    return list;
  }();
  return all;
}

const Command& find_command(const std::string& name) {
  std::vector<std::string> names{"--help", "--version"};
  for (const Command& command : commands()) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  refuse("unknown command '{}'{}: see ncdseq --help", name, suggestion(name, names));
}

}  // namespace ncdseq::cli
