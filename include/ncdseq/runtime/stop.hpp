#pragma once

// One way to stop early, for signals and deadlines alike. A handler only sets a flag; work ends at its next tile.

#include <optional>
#include <stdexcept>
#include <string>

namespace ncdseq::runtime {

/// From now on SIGTERM, SIGUSR1 and Ctrl-C ask for a stop. A second Ctrl-C kills.
void catch_stop_signals();
/// For commands that cannot resume: those signals kill again.
void release_stop_signals();

/// Asks for a stop `max_seconds` after the program started, or shortly before Slurm's deadline if that is sooner.
void set_deadline(std::optional<double> max_seconds);

/// Notes that some work was saved. A deadline waits for that, so that even the shortest runs add up to an end.
void note_progress();

/// Passes on a signal that another rank caught.
void request_stop(int signal);
/// The signal that asked for a stop, or 0.
int stop_signal();

[[nodiscard]] bool should_stop();
/// Throws `Stopped` if a stop was asked for.
void stop_if_asked();

/// Whether a signal has come or the deadline has passed, even if no work was saved.
[[nodiscard]] bool is_stop_due();

/// Work that takes long and cannot be saved halfway is given up by this exception, once a stop has waited for it.
class Abandoned : public std::runtime_error {
 public:
  Abandoned() : std::runtime_error("the work was abandoned") {}
};
/// For the rest of this process's life.
void abandon_long_work();
/// Such work calls this every second or so.
void abandon_if_asked();

}  // namespace ncdseq::runtime
