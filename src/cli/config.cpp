#include <toml++/toml.h>

#include <algorithm>
#include <set>

#include "cli/command.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/file.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::cli {
namespace {

constexpr std::size_t kMaxConfigBytes = 4 << 20;

class ConfigReader {
 public:
  ConfigReader(const std::string& path, const Command& command) : path_(path), command_(command) {}

  [[nodiscard]] toml::table parse() const {
    File file = File::input(path_);
    std::string text(is_stream(path_) ? kMaxConfigBytes : std::min<std::uint64_t>(file.size() + 1, kMaxConfigBytes),
                     '\0');
    text.resize(file.read(text.data(), text.size()));
    if (text.size() == kMaxConfigBytes) refuse("{}: a config is limited to {}", path_, as_bytes(kMaxConfigBytes));
    try {
      return toml::parse(text, path_);
    } catch (const toml::parse_error& fault) {
      refuse("{}: line {}: this is not valid TOML: {}", path_, fault.source().begin.line, fault.description());
    }
  }

  /// One file may serve several commands, so outside a section another command's options are passed over.
  void read(const toml::table& table, bool is_section, bool all_lists, Values& values) const {
    std::set<std::string> seen;
    for (const auto& [key, node] : table) {
      if (!is_section && node.is_table()) continue;
      std::string name = lower_case(key.str());
      std::replace(name.begin(), name.end(), '_', '-');
      const Option* option = command_.find(name);
      const auto knows = [&](const Command& other) { return other.find(name) != nullptr; };
      if (option == nullptr && !is_section && std::any_of(commands().begin(), commands().end(), knows)) continue;
      if (option == nullptr)
        refuse("{}: unknown option '{}'{}", place(node), key.str(), suggestion(name, option_names()));
      if (!seen.insert(name).second) refuse("{}: {} is set twice", place(node), name);
      std::vector<std::string>& texts = values[name] = {};
      if (const toml::array* array = node.as_array()) {
        if (!all_lists && !option->takes_list()) refuse("{}: {} takes one value, not a list", place(node), name);
        if (array->empty()) refuse("{}: {} is an empty list", place(node), name);
        for (const toml::node& item : *array) texts.push_back(text_of(item));
      } else {
        texts.push_back(text_of(node));
      }
    }
  }

  [[nodiscard]] std::string place(const toml::node& node) const {
    return fmt::format("{}: line {}", path_, node.source().begin.line);
  }

 private:
  [[nodiscard]] std::string text_of(const toml::node& node) const {
    if (const auto* text = node.as_string(); text != nullptr && !text->get().empty()) return text->get();
    if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
    if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
    if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
    refuse("{}: give some text in quotes, a number, true or false", place(node));
  }

  [[nodiscard]] std::vector<std::string> option_names() const {
    std::vector<std::string> names;
    for (const auto& group : command_.groups) {
      for (const Option& option : group.options) names.push_back(option.name);
    }
    return names;
  }

  const std::string& path_;
  const Command& command_;
};

}  // namespace

Values read_config(const std::string& path, const Command& command, Values* grid) {
  const ConfigReader reader(path, command);
  const toml::table document = reader.parse();
  Values values;
  reader.read(document, false, false, values);
  std::vector<std::string> sections;
  for (const Command& each : commands()) sections.push_back(each.name);
  for (const auto& [key, node] : document) {
    if (!node.is_table()) continue;
    const std::string section = lower_case(key.str());
    if (section == "grid" && grid != nullptr) {
      reader.read(*node.as_table(), true, true, *grid);
    } else if (section == command.name) {
      reader.read(*node.as_table(), true, false, values);
    } else if (std::find(sections.begin(), sections.end(), section) == sections.end()) {
      refuse("{}: unknown section [{}]{}: {}", reader.place(node), key.str(), suggestion(section, sections),
             section == "grid" ? "this is a plan, to be given as ncdseq sweep PLAN.toml" : "name a command");
    }
  }
  return values;
}

}  // namespace ncdseq::cli
