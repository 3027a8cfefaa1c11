#include "cli/help.hpp"

#include "ncdseq/support/text.hpp"
#include "ncdseq/workflow/versions.hpp"

namespace ncdseq::cli {
namespace {

constexpr std::string_view kPurpose = "classify DNA by normalized compression distance";
constexpr std::string_view kStatuses = "0 done, 2 bad usage or input, 75 stopped early and resumable, 1 anything else.";

std::string usage_of(const Command& command) {
  return fmt::format("ncdseq {}{}{} [OPTIONS]", command.name, command.operands.empty() ? "" : " ", command.operands);
}

std::string for_roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) escaped += letter == '-' ? "\\-" : letter == '\\' ? "\\e" : std::string(1, letter);
  return escaped;
}

}  // namespace

void write_overview(TextOutput& out) {
  out.print("ncdseq: {}\n\nUsage: [mpirun ...] ncdseq COMMAND [OPTIONS]\n\nCommands:\n", kPurpose);
  for (const Command& command : commands()) out.print("  {:<10}{}\n", command.name, command.summary);
  out.print(
      "\nncdseq COMMAND --help shows a command's options and an example.\n"
      "ncdseq --version, --man and --completion write the versions, the man page and bash completion.\n"
      "Exit status: {}\n",
      kStatuses);
}

void write_help(const Command& command, TextOutput& out) {
  out.print("ncdseq {}: {}\n\nUsage: {}\n", command.name, command.summary, usage_of(command));
  for (const auto& group : command.groups) {
    out.print("\n{}:\n", group.title);
    for (const Option& option : group.options) out.print("  {:<25} {}\n", option.synopsis(), option.help);
  }
  out.print("\nExample:\n  {}\n", command.example);
}

void write_version(TextOutput& out) {
  out.print("ncdseq {}\n", workflow::program_version());
  for (const auto& [name, version] : workflow::library_versions()) out.print("  {:<16} {}\n", name, version);
}

void write_man_page(TextOutput& out) {
  out.print(".TH NCDSEQ 1 \"\" \"ncdseq {}\"\n.SH NAME\nncdseq \\- {}\n", workflow::program_version(), kPurpose);
  out.write(".SH SYNOPSIS\n[mpirun ...]\n.B ncdseq\n.I COMMAND\n[OPTIONS]\n.SH COMMANDS\n");
  for (const Command& command : commands()) {
    out.print(".SS {}\n{}\n", for_roff(usage_of(command)), for_roff(command.summary));
    for (const auto& group : command.groups) {
      for (const Option& option : group.options)
        out.print(".TP\n.B {}\n{}\n", for_roff(option.synopsis()), for_roff(option.help));
    }
    out.print(".TP\nExample:\n{}\n", for_roff(command.example));
  }
  out.print(".SH EXIT STATUS\n{}\n", kStatuses);
}

void write_completion(TextOutput& out) {
  out.write("_ncdseq() {\n  local words current=${COMP_WORDS[COMP_CWORD]}\n  case ${COMP_WORDS[1]} in\n");
  std::vector<std::string> names;
  for (const Command& command : commands()) {
    std::vector<std::string> flags;
    for (const auto& group : command.groups) {
      for (const Option& option : group.options) flags.push_back(dashed(option.name));
    }
    out.print("    {}) words='{}' ;;\n", names.emplace_back(command.name), join(flags, " "));
  }
  out.print(
      "  esac\n  if ((COMP_CWORD == 1)); then words='{} --help --version'; elif [[ $current != -* ]]; then return; fi\n"
      "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n}}\ncomplete -o default -F _ncdseq ncdseq\n",
      join(names, " "));
}

}  // namespace ncdseq::cli
