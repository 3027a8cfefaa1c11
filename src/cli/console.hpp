#pragma once

#include <mutex>
#include <set>
#include <string>

#include "ncdseq/support/log.hpp"
#include "ncdseq/support/stopwatch.hpp"

namespace ncdseq::cli {

/// Shows the log on standard error while it lives. Progress is a bar on a terminal, and an occasional line in a file.
class Console final : public log::Sink {
 public:
  Console();
  Console(const Console&) = delete;
  ~Console() override;

  void set_quiet(bool quiet) { quiet_ = quiet; }
  void error(const std::string& text) { line("error: " + text); }

  void note(const std::string& text) override;
  /// Each is shown once, though a file may be read several times.
  void warning(const std::string& text) override {
    const std::lock_guard lock(mutex_);
    if (warnings_.insert(text).second) line("warning: " + text);
  }
  void progress(double fraction, const std::string& text) override;

 private:
  void line(const std::string& text);

  std::recursive_mutex mutex_;  // Readers warn from the threads that parse.
  bool terminal_;
  bool quiet_ = false;
  std::set<std::string> warnings_;
  bool bar_shown_ = false;
  double interval_seconds_;
  Stopwatch since_progress_;
};

}  // namespace ncdseq::cli
