#include "labels/cells.hpp"

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <optional>

#include "ncdseq/support/text.hpp"

namespace ncdseq::labels {
namespace {

constexpr char kEscape = '\0';

/// Boost marks a literal quote with an escape, where spreadsheets double it, R puts a backslash before it, and people
/// leave it bare. Gives nothing while a quoted cell is still open.
std::optional<std::string> with_escapes(const std::string& row, char separator) {
  const auto ends_cell = [&](std::size_t i) {
    i = row.find_first_not_of(' ', i);
    return i == std::string::npos || row[i] == separator;
  };
  std::string escaped;
  bool quoted = false;
  bool cell_start = true;
  bool spans_lines = false;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const bool marked = quoted && row[i + 1] == '"' && (row[i] == '"' || (row[i] == '\\' && !ends_cell(i + 2)));
    i += marked;
    spans_lines = quoted && (spans_lines || row[i] == '\n');
    if (row[i] == '"') {
      // Two stray quotes must not swallow the rows between them.
      if (spans_lines && !marked && !ends_cell(i + 1)) return std::nullopt;
      marked || !(quoted || cell_start) ? void(escaped += kEscape) : void(quoted = !quoted);
    }
    escaped += row[i];
    cell_start = !quoted && (row[i] == separator || (cell_start && row[i] == ' '));
  }
  return quoted ? std::nullopt : std::optional(escaped);
}

/// Cells end up in tab-separated exports, and text pasted from a web page has no-break spaces.
void tidy(std::string& cell) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  std::size_t size = 0;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    const bool no_break = cell[i] == kNoBreakSpace[0] && cell[i + 1] == kNoBreakSpace[1];
    cell[size++] = no_break || cell[i] == '\t' || cell[i] == '\n' ? ' ' : cell[i];
    i += no_break;
  }
  cell.resize(size);
  cell = trim(cell);
}

}  // namespace

bool split_cells(const std::string& row, char separator, Cells& cells) {
  std::size_t count = 0;
  const auto add = [&](std::string_view cell) {
    if (count == cells.size()) cells.emplace_back();
    tidy(cells[count++] = cell);
  };
  if (row.find('"') == std::string::npos) {
    for (const auto cell : split(row, separator)) add(cell);
  } else {
    const auto escaped = with_escapes(row, separator);
    if (!escaped) return false;
    using Separator = boost::escaped_list_separator<char>;
    for (const auto& cell : boost::tokenizer<Separator>(*escaped, Separator(kEscape, separator, '"'))) add(cell);
  }
  cells.resize(count);
  return true;
}

std::size_t count_filled(const Cells& cells) {
  return std::count_if(cells.begin(), cells.end(), [](const auto& cell) { return !cell.empty(); });
}

}  // namespace ncdseq::labels
