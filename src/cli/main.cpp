#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

#include "cli/console.hpp"
#include "cli/help.hpp"
#include "ncdseq/engines/ncd/compressor.hpp"
#include "ncdseq/pipeline/services.hpp"
#include "ncdseq/runtime/farm.hpp"
#include "ncdseq/runtime/stop.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/text.hpp"
#include "ncdseq/support/watch.hpp"

namespace ncdseq::cli {
namespace {

enum ExitStatus : int { kDone = 0, kFailed = 1, kBadInput = 2, kStopped = 75 };

/// The command as a shell would take it back.
std::string quoted_line(const std::vector<std::string>& words) {
  std::string line = "ncdseq";
  for (const auto& word : words) {
    const auto is_plain = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || std::strchr("-_./=,:+@%", letter) != nullptr;
    };
    std::string escaped;
    for (const char letter : word) escaped += letter == '\'' ? "'\\''" : std::string(1, letter);
    line += !word.empty() && std::all_of(word.begin(), word.end(), is_plain) ? " " + word : " '" + escaped + "'";
  }
  return line;
}

void dispatch(const std::vector<std::string>& words, runtime::Farm& farm, Console& console) {
  if (words.empty()) refuse("give a command: see ncdseq --help");
  const std::map<std::string, void (*)(TextOutput&)> pages{{"--help", write_overview},
                                                           {"-h", write_overview},
                                                           {"--version", write_version},
                                                           {"--man", write_man_page},
                                                           {"--completion", write_completion}};
  TextOutput out("-");
  if (const auto page = pages.find(words[0] == "help" ? "--help" : words[0]); page != pages.end()) {
    words[0] == "help" && words.size() > 1 ? write_help(find_command(words[1]), out) : page->second(out);
    return out.finish();
  }
  const Command& command = find_command(words[0]);
  Arguments arguments = parse_arguments(command, std::span(words).subspan(1));
  if (arguments.has("help")) {
    write_help(command, out);
    return out.finish();
  }
  arguments.command_line = quoted_line(words);
  console.set_quiet(arguments.is_on("quiet"));
  if (!command.resumable) runtime::release_stop_signals();
  command.run(arguments, farm);
}

/// A database that is written over in place faults in the threads that read it, where nothing can be thrown.
void blame_faults_on_changed_files() {
  static std::array<struct sigaction, NSIG> earlier;
  struct sigaction action{};
  action.sa_handler = [](int signal) {
    const char* message = MappingWatch::explain_fault();
    if (message == nullptr) {
      sigaction(signal, &earlier[signal], nullptr);
      raise(signal);
      return;
    }
    static std::atomic_flag reported;
    while (reported.test_and_set()) pause();
    for (const char* text : {"ncdseq: error: ", message, "\n"})
      std::ignore = write(STDERR_FILENO, text, std::strlen(text));
    _exit(kBadInput);
  };
  for (const int signal : {SIGBUS, SIGSEGV, SIGFPE, SIGABRT}) sigaction(signal, &action, &earlier[signal]);
}

int run(const std::vector<std::string>& words) {
  // Each batch frees and allocates the same evidence again. Handing it back to the kernel in between costs a fault a
  // page.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_TOP_PAD, 64 << 20);  // The size of a thread's heap, which is otherwise unmapped whenever it is empty.
  runtime::catch_stop_signals();
  blame_faults_on_changed_files();
  Console console;
  // They outlive the catch, so that the message comes before the ranks are dismissed. Rank 0 alone carries the status.
  std::optional<runtime::Communicator> communicator;
  std::optional<runtime::Farm> farm;
  try {
    communicator.emplace();
    if (const char* name = std::getenv("NCDSEQ_INSTRUCTION_SET")) engines::use_instruction_set(name);
    if (communicator->rank() > 0) {
      runtime::serve(*communicator, pipeline::services());
    } else {
      dispatch(words, farm.emplace(*communicator, pipeline::services()), console);
    }
    return kDone;
  } catch (const Stopped& stop) {
    console.warning(stop.what());
    return kStopped;
  } catch (const InputError& fault) {
    console.error(fault.what());
    return kBadInput;
  } catch (const std::bad_alloc&) {
    console.error("out of memory");
  } catch (const std::exception& failure) {
    console.error(failure.what());
  }
  if (communicator && communicator->size() > 1 && !farm) communicator->abort(kFailed);
  return kFailed;
}

}  // namespace
}  // namespace ncdseq::cli

int main(int argc, char** argv) {
  return ncdseq::cli::run({argv + 1, argv + argc});
}  // NOLINT(bugprone-exception-escape)
