#pragma once

#include <fmt/format.h>

#include <string>
#include <utility>

namespace ncdseq::log {

/// Where the program shows what the libraries report. Without one, nothing is shown.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void note(const std::string& text) = 0;
  virtual void warning(const std::string& text) = 0;
  /// Called often; `fraction` reaches 1 when the stage ends.
  virtual void progress(double fraction, const std::string& text) = 0;
};

void set_sink(Sink* sink);
Sink& sink();

template <class... Args>
void note(fmt::format_string<Args...> format, Args&&... args) {
  sink().note(fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  sink().warning(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace ncdseq::log
