#include "ncdseq/labels/table.hpp"

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <map>

#include "ncdseq/support/text.hpp"

namespace ncdseq::labels {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t kMaxLineBytes = 64 << 20;
constexpr std::size_t kLinesInspected = 200;
constexpr char kEscape = '\0';

/// Boost marks a literal quote with an escape, where spreadsheets double it or leave it bare inside a cell.
/// Gives nothing while a quoted cell is still open.
std::optional<std::string> with_escapes(const std::string& line, char separator) {
  std::string escaped;
  bool quoted = false;
  bool cell_start = true;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"') {
      const bool doubled = quoted && line[i + 1] == '"';
      i += doubled;
      doubled || !(quoted || cell_start) ? void(escaped += kEscape) : void(quoted = !quoted);
    }
    escaped += line[i];
    cell_start = !quoted && (line[i] == separator || (cell_start && line[i] == ' '));
  }
  return quoted ? std::nullopt : std::optional(escaped);
}

bool split_cells(const std::string& line, char separator, Cells& cells) {
  std::size_t count = 0;
  const auto add = [&](std::string_view cell) {
    if (count == cells.size()) cells.emplace_back();
    std::string& kept = cells[count++] = trim(cell);
    std::replace(kept.begin(), kept.end(), '\t', ' ');  // Cells end up in tab-separated exports.
  };
  if (line.find('"') == std::string::npos) {
    for (const auto cell : split(line, separator)) add(cell);
  } else {
    const auto escaped = with_escapes(line, separator);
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

bool is_comment(const Cells& cells) {
  return cells[0].starts_with("#q2:") || (cells[0].starts_with('#') && count_filled(cells) == 1);
}

}  // namespace

TableReader::TableReader(const sequence::Source& source) : name_(source.name), input_(source.path), lines_(input_) {
  while (ahead_.size() < kLinesInspected && read_ahead()) continue;
  choose_separator();
  find_header();
  find_row_names();
}

bool TableReader::read_ahead() {
  std::string_view text;
  try {
    if (lines_.peek() < 0) return false;
    text = without_byte_order_mark(lines_.line(kMaxLineBytes));
  } catch (const sequence::DamagedData& fault) {
    refuse("{}: line {}: {}", name_, lines_read_ + 1, fault.what());
  }
  if (text.find('\0') != std::string_view::npos || text.size() > kMaxLineBytes) {
    refuse("{}: this is a workbook, UTF-16 or binary data, not a text table: save it as CSV (UTF-8)", name_);
  }
  if (text.ends_with('\r')) text.remove_suffix(1);
  for (const auto line : split(text, '\r')) ahead_.push_back({++lines_read_, std::string(line)});
  return true;
}

// The separator is the one that cuts the most lines, since a lineage has semicolons where its header has none.
void TableReader::choose_separator() {
  std::size_t most = 0;
  Cells cells;
  for (const char separator : {'\t', ',', ';'}) {
    std::size_t cut = 0;
    for (std::size_t i = 0; i < std::min(ahead_.size(), kLinesInspected); ++i) {
      cut += split_cells(ahead_[i].text, separator, cells) && count_filled(cells) > 1 && cells[0][0] != '#';
    }
    // A title above the table may hold any punctuation, so a later separator must win by more than it could add.
    const bool title_explains_it = separator_ == '\t' && cut <= most + 2;
    if (cut > most && (most == 0 || !title_explains_it)) most = cut, separator_ = separator;
  }
}

void TableReader::find_header() {
  std::map<std::size_t, std::size_t> lines_by_width;
  Cells cells;
  for (const Line& line : ahead_) {
    if (split_cells(line.text, separator_, cells) && count_filled(cells) > 1) ++lines_by_width[count_filled(cells)];
  }
  std::size_t usual = 0;
  for (const auto& [width, lines] : lines_by_width)
    usual = usual == 0 || lines >= lines_by_width[usual] ? width : usual;
  // R leaves the row names' header empty or out, so a header may be one cell short; a title is shorter still.
  const auto is_header = [&] {
    const bool names_rows =
        header_[0].empty() || (usual == 2 && ahead_[next_ahead_ - 1].text == '"' + header_[0] + '"');
    return count_filled(header_) + 1 >= usual && (count_filled(header_) > 1 || names_rows);
  };
  while (usual > 0 && next_cells(header_)) {
    if (is_header()) return;
  }
  refuse("{}: no table found: it needs two columns or more, separated by tabs, commas or semicolons", name_);
}

void TableReader::find_row_names() {
  bool one_cell_short = next_ahead_ < ahead_.size();
  bool numbered = true;
  bool blank = true;
  Cells cells;
  for (std::size_t i = next_ahead_; i < ahead_.size(); ++i) {
    if (!split_cells(ahead_[i].text, separator_, cells) || count_filled(cells) == 0) continue;
    one_cell_short &= cells.size() == header_.size() + 1 && !cells[0].empty();
    numbered &= parse_number<std::uint64_t>(cells[0]).has_value();
    blank &= cells[0].empty();
  }
  if (one_cell_short && !blank && !header_[0].empty()) {
    const auto ends_filled = [&](const Line& line) { return !line.text.empty() && line.text.back() != separator_; };
    if (std::any_of(ahead_.begin() + next_ahead_, ahead_.end(), ends_filled)) header_.insert(header_.begin(), "");
  }
  while (header_.size() > 2 && header_.back().empty()) header_.pop_back();
  has_row_names_ = header_[0].empty() && (numbered || blank) && header_.size() > 2;
  if (has_row_names_) header_.erase(header_.begin());
}

bool TableReader::next_cells(Cells& cells) {
  std::string text;
  for (bool open = false;;) {
    if (next_ahead_ == ahead_.size()) {
      ahead_.clear();
      next_ahead_ = 0;
      if (!read_ahead() && !open) return false;
    }
    if (open && (ahead_.empty() || ahead_[next_ahead_].number > line_number_ + kLinesInspected)) {
      refuse("{}: a quote is never closed", place());
    }
    const Line& line = ahead_[next_ahead_++];
    if (!open) line_number_ = line.number;
    text = open ? text + ' ' + line.text : line.text;
    open = !split_cells(text, separator_, cells);
    if (!open && count_filled(cells) > 0 && !is_comment(cells)) return true;
  }
}

bool TableReader::next(Cells& cells) {
  if (std::exchange(header_is_next_, false)) {
    cells = header_;
    return true;
  }
  if (!next_cells(cells)) return false;
  if (has_row_names_) cells.erase(cells.begin());
  for (std::size_t i = header_.size(); i < cells.size(); ++i) {
    if (!cells[i].empty()) refuse("{}: '{}' lies beyond the header's {} columns", place(), cells[i], header_.size());
  }
  cells.resize(header_.size());
  return true;
}

void TableReader::header_is_data() { header_is_next_ = true; }

std::optional<std::size_t> TableReader::find(std::string_view name) const {
  for (std::size_t column = 0; column < header_.size(); ++column) {
    if (lower_case(header_[column]) == name) return column;
  }
  return std::nullopt;
}

std::string TableReader::place() const { return fmt::format("{}: line {}", name_, line_number_); }

bool is_unknown(std::string_view cell) {
  return cell.empty() || cell == "NA" || cell == "na" || cell == "N/A" || cell == "n/a" || cell == "#N/A" ||
         cell == "NaN" || cell == "NULL" || cell == "<NA>";
}

}  // namespace ncdseq::labels
