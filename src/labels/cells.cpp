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
  // After a backslash, a quote may also close the cell or be the first of a doubled one.
  const auto is_escaped_by_r = [&](std::size_t quote) {
    return row[quote + 1] == '"' ? ends_cell(quote + 2) : !ends_cell(quote + 1);
  };
  std::string escaped;
  bool quoted = false;
  bool cell_start = true;
  bool spans_lines = false;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const bool marked = quoted && row[i + 1] == '"' && (row[i] == '"' || (row[i] == '\\' && is_escaped_by_r(i + 1)));
    i += marked;
    spans_lines = quoted && (spans_lines || row[i] == '\n');
    if (row[i] == '"') {
      // Two stray quotes must not swallow the rows between them.
      if (spans_lines && !marked && !ends_cell(i + 1)) return std::nullopt;
      if (marked || !(quoted || cell_start)) {
        escaped += kEscape;
      } else {
        quoted = !quoted;
      }
    }
    escaped += row[i];
    cell_start = !quoted && (row[i] == separator || (cell_start && row[i] == ' '));
  }
  return quoted ? std::nullopt : std::optional(escaped);
}

}  // namespace

bool split_cells(const std::string& row, char separator, TableRow& cells) {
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

std::size_t count_filled(const TableRow& cells) {
  return std::count_if(cells.begin(), cells.end(), [](const auto& cell) { return !cell.empty(); });
}

}  // namespace ncdseq::labels
