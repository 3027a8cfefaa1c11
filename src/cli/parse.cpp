#define CXXOPTS_VECTOR_DELIMITER '\0'  // Paths may hold commas.
#define CXXOPTS_NO_REGEX
#include <cxxopts.hpp>

#include "cli/command.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::cli {
namespace {

/// What a word processor makes of two dashes.
constexpr std::string_view kEnDash = "\xE2\x80\x93";

const Option& find_typed(const Command& command, const std::string& word) {
  const std::string typed = word.substr(0, word.find('='));
  const std::string name = typed.substr(std::min(typed.find_first_not_of("-" + std::string(kEnDash)), typed.size()));
  // "-rule" is a slip for "--rule", and not -r with the value "ule".
  const Option* meant = command.find(name);
  const std::string flag = word.starts_with("--") || meant != nullptr ? typed : word.substr(0, 2);
  std::vector<std::string> flags;
  for (const auto& group : command.groups) {
    for (const Option& option : group.options) {
      if (flag == flags.emplace_back(dashed(option.name)) || flag == std::string{'-', option.letter}) return option;
    }
  }
  refuse("unknown option '{}'{}: see ncdseq {} --help", typed, suggestion(dashed(name), flags), command.name);
}

bool is_flag(const std::string& word) {
  return word.starts_with(kEnDash) || (word.size() > 1 && word[0] == '-' && !parse_number<double>(word));
}

/// cxxopts gives a flag one value, so `-r a b` becomes `-r a -r b`. Operands are set aside.
std::vector<std::string> one_value_a_flag(const Command& command, std::span<const std::string> words,
                                          Arguments& arguments) {
  std::vector<std::string> result{command.name};
  const Option* open_list = nullptr;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") {
      arguments.operands.insert(arguments.operands.end(), word + 1, words.end());
      break;
    }
    if (!is_flag(*word)) {
      open_list != nullptr ? void(result.insert(result.end(), {dashed(open_list->name), *word}))
                           : arguments.operands.push_back(*word);
      continue;
    }
    const Option& option = find_typed(command, *word);
    const bool is_long = word->starts_with("--");
    open_list = option.takes_list() ? &option : nullptr;
    if (option.value.empty()) {
      result.push_back(*word);
    } else if (is_long ? word->find('=') != std::string::npos : word->size() > 2) {
      result.insert(result.end(), {dashed(option.name), word->substr(is_long ? word->find('=') + 1 : 2)});
    } else if (word + 1 == words.end() || is_flag(word[1])) {
      refuse("{} needs a value: {}", *word, option.value);
    } else {
      result.insert(result.end(), {dashed(option.name), *++word});
    }
  }
  return result;
}

void check_operands(const Command& command, const std::vector<std::string>& operands) {
  const std::size_t most = command.operands.empty() ? 0 : command.operands.ends_with("...") ? SIZE_MAX : 1;
  if (operands.size() > most) refuse("unexpected argument '{}': see ncdseq {} --help", operands[most], command.name);
  if (operands.empty() && most > 0)
    refuse("{} needs {}: see ncdseq {} --help", command.name, command.operands, command.name);
}

}  // namespace

Arguments parse_arguments(const Command& command, std::span<const std::string> words) {
  cxxopts::Options parser(command.name);
  for (const auto& group : command.groups) {
    for (const Option& option : group.options) {
      const std::string names = option.letter != 0 ? fmt::format("{},{}", option.letter, option.name) : option.name;
      option.value.empty() ? parser.add_options()(names, "")
                           : parser.add_options()(names, "", cxxopts::value<std::string>());
    }
  }
  Arguments arguments;
  const auto prepared = one_value_a_flag(command, words, arguments);
  std::vector<const char*> pointers;
  pointers.reserve(prepared.size());
  for (const auto& word : prepared) pointers.push_back(word.c_str());
  try {
    const auto parsed = parser.parse(static_cast<int>(pointers.size()), pointers.data());
    for (const auto& flag : parsed.arguments()) {
      if (flag.value().empty()) refuse("{} has an empty value", dashed(flag.key()));
      auto& values = arguments.values[flag.key()];
      // A later setting may override an earlier one, but a second table may be meant as an addition.
      if (!values.empty() && values.back() != flag.value() && command.find(flag.key())->value == "TABLE") {
        log::warning("{} takes one table, so {} is not read", dashed(flag.key()), values.back());
      }
      values.push_back(flag.value());
    }
  } catch (const cxxopts::exceptions::exception& fault) {
    refuse("{}: see ncdseq {} --help", fault.what(), command.name);
  }
  if (arguments.has("help")) return arguments;
  check_operands(command, arguments.operands);
  if (arguments.has("config")) arguments.add_defaults(read_config(arguments.text("config"), command));
  return arguments;
}

}  // namespace ncdseq::cli
