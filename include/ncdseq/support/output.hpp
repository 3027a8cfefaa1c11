#pragma once

#include <fmt/format.h>

#include <iterator>
#include <optional>
#include <string>
#include <string_view>

#include "ncdseq/support/file_writer.hpp"

namespace ncdseq {

/// A cell of one of ncdseq's own tables, which the table reader and spreadsheets take for this text.
std::string as_cell(std::string_view text);

/// Buffered text for standard output (an empty path or "-"), a pipe, or a file that appears whole on `finish`. A suffix
/// such as .gz compresses it.
class TextOutput {
 public:
  explicit TextOutput(const std::string& path);

  void write(std::string_view text) {
    buffer_.append(text);
    flush_if_full();
  }

  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(fmt::appender(buffer_), format, std::forward<Args>(args)...);
    flush_if_full();
  }

  /// Writes it `as_cell`.
  void cell(std::string_view text);
  /// The same after a tab.
  void next_cell(std::string_view text) {
    buffer_.push_back('\t');
    cell(text);
  }

  /// Writes `value` with up to 9 decimals, several times faster than `print`. NaN writes nothing.
  void number(double value, int decimals);

  /// Writes the last bytes. Of several outputs, all `close` before any `finish`, so a full disk leaves none.
  void close();
  void finish();

 private:
  void flush_if_full() {
    if (buffer_.size() >= (1 << 16)) flush();
  }
  void flush();

  std::optional<Draft> draft_;
  std::unique_ptr<FileWriter> file_;
  fmt::memory_buffer buffer_;
  bool is_closed_ = false;
};

}  // namespace ncdseq
