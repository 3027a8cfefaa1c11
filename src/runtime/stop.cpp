#include "ncdseq/runtime/stop.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <ctime>

#include "ncdseq/runtime/environment.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/stopwatch.hpp"

namespace ncdseq::runtime {
namespace {

constexpr auto kStopSignals = {SIGTERM, SIGUSR1, SIGINT};

const Stopwatch since_start;
std::atomic<int> caught_signal = 0;
double deadline_seconds = INFINITY;
std::atomic<bool> made_progress = false;
std::atomic<bool> is_abandoning = false;

}  // namespace

void catch_stop_signals() {
  for (const int signal : kStopSignals) {
    struct sigaction action{};
    action.sa_handler = request_stop;
    action.sa_flags = static_cast<int>(SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0));
    sigaction(signal, &action, nullptr);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit is then a write error like a full disk.
}

void release_stop_signals() {
  for (const int signal : kStopSignals) std::signal(signal, SIG_DFL);
  if (caught_signal != 0) std::raise(caught_signal);
}

void set_deadline(std::optional<double> max_seconds) {
  deadline_seconds = max_seconds.value_or(INFINITY);
  if (const auto end = number_in_environment("SLURM_JOB_END_TIME")) {
    const double left = std::difftime(static_cast<std::time_t>(*end), std::time(nullptr));
    const double margin = std::clamp(left / 10, 2.0, 120.0);
    deadline_seconds = std::min(deadline_seconds, since_start.seconds() + left - margin);
  }
}

void note_progress() { made_progress = true; }
void request_stop(int signal) { caught_signal = signal; }
int stop_signal() { return caught_signal; }
bool should_stop() { return caught_signal != 0 || (made_progress && since_start.seconds() >= deadline_seconds); }

bool is_stop_due() { return caught_signal != 0 || since_start.seconds() >= deadline_seconds; }

void abandon_long_work() { is_abandoning = true; }

void abandon_if_asked() {
  if (is_abandoning) throw Abandoned();
}

void stop_if_asked() {
  if (!should_stop()) return;
  const int signal = caught_signal;
  const char* cause = signal == SIGTERM   ? "SIGTERM"
                      : signal == SIGUSR1 ? "SIGUSR1"
                      : signal == SIGINT  ? "Ctrl-C"
                                          : "the time limit";
  throw Stopped(fmt::format("stopped by {}. Run the same command again to resume", cause));
}

}  // namespace ncdseq::runtime
