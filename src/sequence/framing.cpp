#include "sequence/framing.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "ncdseq/support/text.hpp"

namespace ncdseq::sequence {
namespace {

constexpr char kByteOrderMark = '\xEF';  // Opens a header where such files were concatenated.

/// Takes a whole line from the front of `text`.
std::optional<std::string_view> take_line(std::string_view& text) {
  const std::size_t end = text.find('\n');
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(end + 1);
  return line;
}

std::optional<std::size_t> fasta_size(std::string_view text) {
  std::string_view rest = text;
  while (take_line(rest) && !rest.empty()) {
    if (rest[0] == '>' || rest[0] == kByteOrderMark) return text.size() - rest.size();
  }
  return std::nullopt;
}

/// Bases and qualities may be wrapped, and only their count tells a quality line that starts with '@' from a header.
bool skip_wrapped(std::string_view& rest) {
  std::size_t letters = 0;
  for (;;) {
    const auto line = take_line(rest);
    if (!line) return false;
    if (line->starts_with('+')) break;
    letters += std::ranges::count_if(*line, [](char byte) { return byte != ' ' && byte != '\t' && byte != '\r'; });
  }
  for (std::size_t qualities = 0; qualities < letters;) {
    const auto line = take_line(rest);
    if (!line) return false;
    qualities += trim(*line).size();
  }
  return true;
}

std::optional<std::size_t> fastq_size(std::string_view text) {
  std::string_view rest = text;
  if (!take_line(rest)) return std::nullopt;
  std::string_view usual = rest;
  const auto bases = take_line(usual);
  if (bases && !bases->starts_with('+') && usual.starts_with('+') && take_line(usual) &&
      usual.size() > bases->size() + 1 && usual.substr(bases->size(), 2) == "\n@" && usual.find('\n') == bases->size())
    return text.size() - usual.size() + bases->size() + 1;
  if (!skip_wrapped(rest)) return std::nullopt;
  // Blank lines go with the record before them.
  for (;;) {
    const std::size_t size = text.size() - rest.size();
    const auto line = take_line(rest);
    if (!line) return trim(rest).empty() ? std::nullopt : std::optional(size);
    if (!trim(*line).empty()) return size;
  }
}

}  // namespace

std::optional<std::size_t> find_first_header(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = trim(without_byte_order_mark(rest.substr(0, rest.find('\n'))));
    if (!line.empty() && line[0] != ';' && line[0] != '#') return line.data() - text.data();
    if (!take_line(rest)) break;
  }
  return std::nullopt;
}

std::optional<std::size_t> record_size(std::string_view text, bool is_fastq) {
  return is_fastq ? fastq_size(text) : fasta_size(text);
}

std::optional<bool> starts_record(std::string_view text, bool is_fastq, bool is_all_that_is_left) {
  const auto undecided = is_all_that_is_left ? std::optional(false) : std::nullopt;
  if (text.empty()) return undecided;
  if (!is_fastq) return text[0] == '>';
  const auto is_base = [](unsigned char byte) { return std::isalpha(byte) != 0 || byte == '.' || byte == '-'; };
  for (int record = 0; record < 2; ++record) {
    if (text.empty()) return is_all_that_is_left ? std::optional(true) : std::nullopt;
    if (text[0] != '@') return false;
    std::array<std::string_view, 4> lines;
    for (std::string_view& line : lines) {
      const auto taken = take_line(text);
      if (!taken) return undecided;
      line = taken->substr(0, taken->size() - (taken->ends_with('\r') ? 1 : 0));
    }
    if (!lines[2].starts_with('+') || lines[1].size() != lines[3].size() || !std::ranges::all_of(lines[1], is_base))
      return false;
  }
  return true;
}

}  // namespace ncdseq::sequence
