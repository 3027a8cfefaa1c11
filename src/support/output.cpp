#include "ncdseq/support/output.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <utility>

#include "ncdseq/support/error.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq {
namespace {

/// It starts with a letter, a digit or a path, and holds no control character.
bool is_plain(std::string_view text) {
  if (text.empty()) return true;
  std::uint8_t least = UINT8_MAX;
  for (const std::uint8_t byte : text) least = std::min(least, byte);
  const auto first = static_cast<std::uint8_t>(text[0]);
  return least >= ' ' && first >= '.' && first <= '~' && first != '=' && first != '@';
}

}  // namespace

std::string as_cell(std::string_view text) {
  const std::string as_read = tidied(text);
  if (needs_apostrophe(as_read)) return "'" + as_read;
  if (!as_read.starts_with('"')) return on_one_line(text);
  std::string quoted = "\"";
  for (const char letter : as_read) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

TextOutput::TextOutput(const std::string& path) {
  if (path.empty() || path == "-" || path == "/dev/stdout") return;
  if (!is_stream(path)) {
    require_writable(path);
    draft_.emplace(path);
  }
  file_ = writer_by_suffix({draft_ ? draft_->path() : path, O_WRONLY | O_CREAT}, path);
}

void TextOutput::cell(std::string_view text) {
  if (is_plain(text)) return write(text);
  write(as_cell(text));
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

void TextOutput::close() {
  if (std::exchange(is_closed_, true)) return;
  flush();
  if (file_) file_->finish();
}

void TextOutput::finish() {
  close();
  if (draft_) draft_->publish();
}

}  // namespace ncdseq
