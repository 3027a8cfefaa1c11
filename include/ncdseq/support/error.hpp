#pragma once

// Error policy: libraries neither print nor exit. They throw, and one catch in main turns the type into an exit status.

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace ncdseq {

/// Bad usage or input: exit status 2. The message names the file, the record and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The run stopped early and can resume: exit status 75.
class Stopped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw InputError(fmt::format(format, std::forward<Args>(args)...));
}

/// Throws what `errno` says about `action`.
[[noreturn]] void throw_system_error(const std::string& action);

/// Counts the cases of one fault and keeps the first few, for a message that does not flood the log.
class Examples {
 public:
  void add(const std::string& example);
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::string list() const;

 private:
  std::size_t count_ = 0;
  std::vector<std::string> first_;
};

}  // namespace ncdseq
