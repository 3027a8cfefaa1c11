#include "ncdseq/support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "ncdseq/support/error.hpp"

namespace ncdseq {
namespace {

bool breaks_row(char letter) { return letter == '\t' || letter == '\n' || letter == '\r'; }

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter != b[j - 1])}));
    }
  }
  return row.back();
}

std::string scaled(double value, double step, std::span<const std::string_view> units) {
  std::size_t unit = 0;
  for (; value >= step && unit + 1 < units.size(); ++unit) value /= step;
  return fmt::format("{:.{}f}{}", value, unit > 0 && value < 100 ? 1 : 0, units[unit]);
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto blank = [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); };
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter += letter >= 'A' && letter <= 'Z' ? 'a' - 'A' : 0;
  return lower;
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  return fmt::to_string(fmt::join(words, separator));
}

std::string on_one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, breaks_row, ' ');
  return line;
}

void tidy(std::string& cell) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  std::size_t size = 0;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    const bool no_break = cell[i] == kNoBreakSpace[0] && cell[i + 1] == kNoBreakSpace[1];
    cell[size++] = no_break || breaks_row(cell[i]) ? ' ' : cell[i];
    i += no_break;
  }
  cell.resize(size);
  cell = trim(cell);
}

std::string tidied(std::string_view text) {
  std::string cell(text);
  tidy(cell);
  return cell;
}

bool needs_apostrophe(std::string_view cell) {
  cell.remove_prefix(std::min(cell.find_first_not_of('\''), cell.size()));
  if (cell.size() < 2 || std::string_view("=+-@#").find(cell[0]) == std::string_view::npos) return false;
  const bool is_signed = (cell[0] == '+' || cell[0] == '-') && (cell[1] == '.' || (cell[1] >= '0' && cell[1] <= '9'));
  return !is_signed || !parse_number<double>(cell.substr(1));
}

std::string suggestion(std::string_view word, const std::vector<std::string>& choices) {
  std::size_t least = std::max<std::size_t>(3, word.size() / 3 + 1);
  std::string hint;
  for (const auto& choice : choices) {
    const bool abbreviates = word.size() > 3 && choice.starts_with(word);
    const std::size_t distance = abbreviates ? 1 : edit_distance(lower_case(word), choice);
    if (distance < least && distance < choice.size()) {
      least = distance;
      hint = fmt::format(" (did you mean '{}'?)", choice);
    }
  }
  return hint;
}

std::size_t choose(std::string_view what, std::string_view word, std::span<const std::string_view> choices) {
  const auto found = std::find(choices.begin(), choices.end(), lower_case(word));
  if (found != choices.end()) return found - choices.begin();
  const std::vector<std::string> names(choices.begin(), choices.end());
  refuse("unknown {} '{}'{}: choose from {}", what, word, suggestion(word, names), join(names, ", "));
}

std::string with_commas(std::uint64_t count) {
  return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string with_prefix(double count) {
  return scaled(count, 1000, std::to_array<std::string_view>({"", " k", " M", " G", " T", " P"}));
}

std::string as_bytes(double bytes) {
  return scaled(bytes, 1024, std::to_array<std::string_view>({" B", " KiB", " MiB", " GiB", " TiB"}));
}

std::string as_duration(double seconds) {
  if (seconds < 60) return fmt::format("{:.1f} s", seconds);
  const auto whole = static_cast<std::uint64_t>(std::min(seconds, 1e15));
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  if (whole < 86400) return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
  return fmt::format("{} d {:02} h", whole / 86400, whole / 3600 % 24);
}

}  // namespace ncdseq
