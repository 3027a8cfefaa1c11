#include "cli/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace ncdseq::cli {
namespace {

constexpr double kBarSeconds = 0.1;
// Lines come ever more seldom, so that a log of days stays short.
constexpr double kFirstLineSeconds = 2;
constexpr double kLongestLineSeconds = 300;
constexpr std::string_view kClearLine = "\r\033[K";

void show(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

Console::Console()
    : terminal_(isatty(STDERR_FILENO) != 0), interval_seconds_(terminal_ ? kBarSeconds : kFirstLineSeconds) {
  log::set_sink(this);
}

Console::~Console() { log::set_sink(nullptr); }

void Console::line(const std::string& text) {
  const std::lock_guard lock(mutex_);
  std::string safe = text;  // Messages quote users' ids, which must not steer the terminal.
  std::replace_if(safe.begin(), safe.end(), [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, '?');
  show(fmt::format("{}ncdseq: {}\n", std::exchange(bar_shown_, false) ? kClearLine : "", safe));
}

void Console::note(const std::string& text) {
  if (!quiet_) line(text);
}

void Console::progress(double fraction, const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (fraction >= 1) return note(text);
  if (quiet_ || since_progress_.seconds() < interval_seconds_) return;
  since_progress_ = {};
  if (terminal_) {
    constexpr int kBarWidth = 20;
    const std::string filled(static_cast<std::size_t>(fraction * kBarWidth), '#');
    show(fmt::format("{}[{:.<{}}] {:3.0f}% {}", kClearLine, filled, kBarWidth, 100 * fraction, text));
    bar_shown_ = true;
  } else {
    line(fmt::format("{:.1f}% {}", 100 * fraction, text));
    interval_seconds_ = std::min(1.5 * interval_seconds_, kLongestLineSeconds);
  }
}

}  // namespace ncdseq::cli
