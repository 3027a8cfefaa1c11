#include "ncdseq/support/output.hpp"

#include <fcntl.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>

#include "ncdseq/support/error.hpp"

namespace ncdseq {

TextOutput::TextOutput(const std::string& path) {
  if (path.empty() || path == "-" || path == "/dev/stdout") return;
  if (!is_stream(path)) {
    require_writable(path);
    draft_.emplace(path);
  }
  file_.emplace(draft_ ? draft_->path() : path, O_WRONLY | O_CREAT);
}

void TextOutput::number(double value, int decimals) {
  if (std::isnan(value)) return;
  std::array<char, 320> digits;
  const auto end = std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, decimals);
  buffer_.append(digits.data(), end.ptr);
}

void TextOutput::flush() {
  if (file_) {
    file_->write({buffer_.data(), buffer_.size()});
  } else if (std::fwrite(buffer_.data(), 1, buffer_.size(), stdout) != buffer_.size() || std::fflush(stdout) != 0) {
    throw_system_error("cannot write to standard output");
  }
  buffer_.clear();
}

void TextOutput::finish() {
  flush();
  if (draft_) draft_->publish();
}

}  // namespace ncdseq
