#include "ncdseq/labels/table.hpp"

#include <cmath>

#include "labels/layout.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::labels {
namespace {

constexpr std::size_t kLinesInspected = 200;
constexpr std::size_t kMaxLinesInRow = 100;

/// Undoes what `TextOutput::cell` does to keep a cell from passing for a formula or a comment.
void remove_apostrophes(TableRow& cells) {
  for (auto& cell : cells) {
    if (cell.starts_with('\'') && needs_apostrophe(cell)) cell.erase(0, 1);
  }
}

/// Of a line that tabs separate.
std::string first_cells(const std::string& line, std::size_t count) {
  std::size_t end = line.find('\t');
  for (; count > 1 && end != std::string::npos; --count) end = line.find('\t', end + 1);
  return line.substr(0, end);
}

}  // namespace

TableReader::TableReader(const sequence::Source& source) : name_(source.name), input_(source.path), lines_(input_) {
  read_header();
}

TableReader::TableReader(std::string name, std::string_view text)
    : name_(std::move(name)), input_([text]() mutable { return std::exchange(text, {}); }), lines_(input_) {
  read_header();
}

void TableReader::read_header() {
  std::size_t bytes = 0;
  while (ahead_.size() < kLinesInspected && bytes < kMaxRowBytes && read_ahead()) bytes += ahead_.back().size();
  auto layout = find_layout(std::span(ahead_).first(std::min(ahead_.size(), kLinesInspected)));
  if (!layout) {
    refuse("{}: no table found: it needs two columns or more, separated by tabs, commas or semicolons", name_);
  }
  separator_ = layout->separator;
  margin_ = layout->margin;
  header_ = std::move(layout->header);
  remove_apostrophes(header_);
  header_looks_like_data_ = layout->header_looks_like_data;
  line_number_ = lines_taken_ = next_ahead_ = layout->header_line + 1;
  if (header_.size() > kMaxColumns) refuse("{}: the header is over the limit of {} columns", place(), kMaxColumns);
}

bool TableReader::read_ahead() {
  std::string_view text;
  const std::size_t number = lines_taken_ + ahead_.size() + 1;
  try {
    if (lines_.peek() < 0) return false;
    text = without_byte_order_mark(lines_.line(kMaxRowBytes));
  } catch (const sequence::DamagedData& fault) {
    refuse("{}: line {}: {}", name_, number, fault.what());
  }
  if (text.contains('\0')) {
    refuse("{}: this is a workbook, UTF-16 or binary data, not a text table: save it as CSV (UTF-8)", name_);
  }
  if (text.size() >= kMaxRowBytes) refuse("{}: line {} is over the limit of {}", name_, number, as_bytes(kMaxRowBytes));
  while (text.ends_with('\r')) text.remove_suffix(1);
  for (const auto line : split(text, '\r')) ahead_.emplace_back(line);
  return true;
}

const std::string* TableReader::take_line() {
  if (next_ahead_ == ahead_.size()) {
    ahead_.clear();
    next_ahead_ = 0;
    if (!read_ahead()) return nullptr;
  }
  ++lines_taken_;
  return &ahead_[next_ahead_++];
}

bool TableReader::read_row(TableRow& cells) {
  const std::string* line = take_line();
  if (line == nullptr) return false;
  line_number_ = lines_taken_;
  if (ignores_rest_of_line_ && split_cells(first_cells(*line, margin_ + header_.size()), separator_, cells))
    return true;
  if (split_cells(*line, separator_, cells)) return true;
  std::string row = *line;
  while (lines_taken_ - line_number_ < kMaxLinesInRow && row.size() < kMaxRowBytes && (line = take_line()) != nullptr) {
    (row += '\n') += *line;
    if (split_cells(row, separator_, cells)) return true;
  }
  refuse("{}: a quote is never closed", place());
}

void TableReader::keep_columns(std::size_t count) {
  if (separator_ != '\t') return;  // Others may stand within quotes.
  header_.resize(count);
  ignores_rest_of_line_ = true;
}

bool TableReader::next(TableRow& cells) {
  if (std::exchange(header_is_next_, false)) {
    cells = header_;
    return true;
  }
  while (read_row(cells)) {
    if (cells[0].starts_with('#')) continue;
    cells.erase(cells.begin(), cells.begin() + std::min(margin_, cells.size()));
    for (std::size_t i = header_.size(); i < cells.size(); ++i) {
      if (cells[i].empty()) continue;
      refuse("{}: '{:.80}' lies beyond the header's {} columns", place(), cells[i], header_.size());
    }
    cells.resize(header_.size());
    remove_apostrophes(cells);
    // Joined tables repeat their header.
    if (count_filled(cells) > 0 && cells != header_) return true;
  }
  return false;
}

std::optional<std::size_t> TableReader::find(std::string_view name) const {
  for (std::size_t column = 0; column < header_.size(); ++column) {
    if (lower_case(header_[column]) == name) return column;
  }
  return std::nullopt;
}

std::string TableReader::place() const { return fmt::format("{}: line {}", name_, line_number_); }

bool is_unknown(std::string_view cell) {
  return cell.empty() || cell == "NA" || cell == "na" || cell == "N/A" || cell == "n/a" || cell == "#N/A" ||
         cell == "NaN" || cell == "nan" || cell == "NULL" || cell == "null" || cell == "<NA>" || cell == "-";
}

std::optional<std::uint32_t> whole_number(std::string_view cell) {
  const double value = parse_number<double>(cell).value_or(-1);
  if (value < 0 || value > UINT32_MAX || value != std::floor(value) || cell.ends_with(".000")) return std::nullopt;
  return static_cast<std::uint32_t>(value);
}

}  // namespace ncdseq::labels
