#include "labels/layout.hpp"

#include <algorithm>
#include <map>

#include "labels/roles.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::labels {
namespace {

/// A title may be as wide as the table, so a header that names a known column is looked for this far below it.
constexpr std::size_t kWideTitles = 4;

struct Row {
  std::size_t line;
  TableRow cells;

  [[nodiscard]] bool is_comment() const { return cells[0].starts_with('#'); }
  [[nodiscard]] bool is_data() const { return !is_comment() && count_filled(cells) > 1; }
  [[nodiscard]] bool names_a_column() const {
    return std::any_of(cells.begin(), cells.end(), [](const auto& cell) { return role_of(cell) != Role::kUnknown; });
  }
};

/// The first lines, as one separator cuts them.
struct Reading {
  char separator;
  std::vector<Row> rows;
  std::size_t data_rows = 0;
  std::size_t usual_filled = 0;
  std::optional<std::size_t> header;  ///< In `rows`.
};

/// R leaves the header of its row names empty or out, so one name can head two columns, if it is quoted.
bool could_be_header(const Row& row, const std::string& line) {
  const bool names_rows = row.cells.size() == 2 ? row.cells[0].empty() : line == '"' + row.cells[0] + '"';
  return count_filled(row.cells) > 1 || names_rows;
}

std::optional<std::size_t> find_header(const Reading& reading, std::span<const std::string> lines) {
  std::optional<std::size_t> first_wide;
  std::size_t wide_rows = 0;
  for (std::size_t i = 0; i < reading.rows.size() && wide_rows <= kWideTitles; ++i) {
    const Row& row = reading.rows[i];
    if (!could_be_header(row, lines[row.line]) || count_filled(row.cells) + 1 < reading.usual_filled) continue;
    if (row.names_a_column()) return i;
    if (row.cells[0].starts_with("# ") || row.cells[0].starts_with("##")) continue;
    if (wide_rows++ == 0) first_wide = i;
  }
  return first_wide;
}

Reading read_with(char separator, std::span<const std::string> lines) {
  Reading reading{separator, {}, 0, 0, {}};
  std::map<std::size_t, std::size_t> rows_by_filled;
  TableRow cells;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    if (!split_cells(lines[line], separator, cells) || count_filled(cells) == 0) continue;
    if (!reading.rows.emplace_back(Row{line, cells}).is_data()) continue;
    ++reading.data_rows;
    const std::size_t filled = count_filled(cells);
    if (++rows_by_filled[filled] >= rows_by_filled[reading.usual_filled]) reading.usual_filled = filled;
  }
  reading.header = find_header(reading, lines);
  return reading;
}

/// Lineages hold semicolons, and names hold commas, so several separators may cut most rows. Among those, a header with
/// a known name decides; then a tab, which no cell holds; then the number of rows cut.
Reading best_reading(std::span<const std::string> lines) {
  std::vector<Reading> readings;
  std::size_t most_rows = 0;
  for (const char separator : {'\t', ',', ';'}) {
    most_rows = std::max(most_rows, readings.emplace_back(read_with(separator, lines)).data_rows);
  }
  const auto merit = [&](const Reading& reading) {
    const bool viable = reading.header && 2 * reading.data_rows >= most_rows;
    return std::tuple(viable, viable && reading.rows[*reading.header].names_a_column(),
                      viable && reading.separator == '\t', reading.data_rows);
  };
  return std::move(
      *std::max_element(readings.begin(), readings.end(), [&](auto& a, auto& b) { return merit(a) < merit(b); }));
}

template <class Test>
bool in_every_row(const std::vector<TableRow>& rows, std::size_t column, Test test) {
  return std::all_of(rows.begin(), rows.end(),
                     [&](const TableRow& row) { return column < row.size() && test(row[column]); });
}

bool is_row_number(const std::string& cell) { return parse_number<std::uint32_t>(cell).has_value(); }

/// R's write.table gives the row names no header cell. A separator at the end of each row is not that.
bool lacks_first_cell(const TableRow& header, const std::vector<TableRow>& rows) {
  const auto is_wider = [&](const TableRow& row) { return row.size() == header.size() + 1; };
  // Row names before a column of ids are numbers; anything else there is a stray separator in a cell.
  if (role_of(header[0]) == Role::kId && !in_every_row(rows, 0, is_row_number)) return false;
  return std::all_of(rows.begin(), rows.end(), is_wider) &&
         !in_every_row(rows, header.size(), [](const auto& cell) { return cell.empty(); });
}

bool is_margin(const TableRow& header, const std::vector<TableRow>& rows, std::size_t column) {
  if (column + 2 >= header.size() || !(header[column].empty() || header[column] == "Unnamed: 0")) return false;
  if (in_every_row(rows, column, [](const auto& cell) { return cell.empty(); })) return true;
  // Row names may be the ids themselves, even numeric ones. Then labels follow, and not ids.
  const Role next = role_of(header[column + 1]);
  if (next == Role::kRank || next == Role::kLineage) return false;
  return next == Role::kId || in_every_row(rows, column, is_row_number);
}

/// Without a known name, a first row that repeats a label below it, or is numbered as the ids are, is no header.
bool looks_like_data(const TableRow& header, const std::vector<TableRow>& rows) {
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const auto letters = [&](std::string id) { return std::erase_if(id, is_digit), id; };
  const std::string stem = letters(header[0]);
  return std::any_of(rows.begin(), rows.end(), [&](const TableRow& row) {
    if (row == header) return false;
    for (std::size_t column = 1; column < std::min(row.size(), header.size()); ++column) {
      if (!row[column].empty() && row[column] == header[column]) return true;
    }
    return stem != header[0] && stem == letters(row[0]);
  });
}

}  // namespace

std::optional<TableLayout> find_layout(std::span<const std::string> lines) {
  Reading reading = best_reading(lines);
  if (!reading.header) return std::nullopt;
  const Row& top = reading.rows[*reading.header];
  std::vector<TableRow> rows;
  for (Row& row : reading.rows) {
    if (row.line > top.line && row.is_data()) rows.push_back(std::move(row.cells));
  }
  TableLayout layout{reading.separator, top.line, 0, top.cells,
                     !top.names_a_column() && looks_like_data(top.cells, rows)};
  TableRow& header = layout.header;
  if (top.is_comment() && !layout.header_looks_like_data) header[0] = std::string(trim(header[0].substr(1)));
  if (!header[0].empty() && lacks_first_cell(header, rows)) header.insert(header.begin(), "");
  while (header.size() > 2 && header.back().empty()) header.pop_back();
  while (is_margin(header, rows, layout.margin)) ++layout.margin;
  header.erase(header.begin(), header.begin() + layout.margin);
  if (header.size() < 2) return std::nullopt;
  return layout;
}

}  // namespace ncdseq::labels
