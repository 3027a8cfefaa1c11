#include "results/html.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>

#include "ncdseq/support/text.hpp"

namespace ncdseq::results {
namespace {

/// Or a percentage.
bool is_number(const analysis::Table::Cell& cell) {
  const auto* text = std::get_if<std::string>(&cell);
  return text == nullptr ||
         (text->ends_with('%') && parse_number<double>(std::string_view(*text).substr(0, text->size() - 1)));
}

/// It has a run without spaces that is too long for a name.
bool is_path(std::string_view text) {
  constexpr std::size_t kLongestWord = 40;
  return std::ranges::any_of(split(text, ' '), [](std::string_view word) { return word.size() > kLongestWord; });
}

Html table_cell(const analysis::Table::Cell& cell) {
  constexpr int kDecimals = 3;
  if (const auto* count = std::get_if<std::uint64_t>(&cell))
    return html(R"(<td class="number">{}</td>)", with_commas(*count));
  const std::string text = analysis::as_text(cell, kDecimals);
  if (is_number(cell)) return html(R"(<td class="number">{}</td>)", text);
  return is_path(text) ? html(R"(<td class="path">{}</td>)", text) : html("<td>{}</td>", text);
}

}  // namespace

std::string Html::escape(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("<>&\"'").contains(letter)) {
      escaped += fmt::format("&#{};", int{letter});
    } else {
      escaped += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;  // A saved chart is XML, which has no others.
    }
  }
  return escaped;
}

Html tiles(const std::vector<std::pair<std::string, std::string>>& figures) {
  Html all;
  for (const auto& [name, figure] : figures) all += html("<div>{}<b>{}</b></div>", name, figure);
  return html("<div class=\"tiles\">{}</div>\n", all);
}

Html card(std::string_view title, std::string_view caption, const Html& content) {
  return html("<section class=\"card\"><h3>{}</h3><p>{}</p>\n{}</section>\n", title, caption, content);
}

Html cards(const Html& content) { return html("<div class=\"cards\">\n{}</div>\n", content); }

Html fold(std::string_view title, bool open, const Html& content) {
  return html("<details{}><summary>{}</summary>\n{}</details>\n", open ? " open" : "", title, content);
}

Html table(const analysis::Table& figures) {
  if (figures.rows.empty()) return html("<p>None.</p>");
  Html header;
  for (std::size_t i = 0; i < figures.header.size(); ++i) {
    std::string name = figures.header[i];
    std::ranges::replace(name, '_', ' ');
    header += html("<th{}>{}</th>", is_number(figures.rows[0][i]) ? html(" class=\"number\"") : Html(), name);
  }
  Html rows;
  for (const auto& row : figures.rows) {
    Html cells;
    for (const auto& cell : row) cells += table_cell(cell);
    rows += html("<tr>{}</tr>\n", cells);
  }
  return html("<div class=\"scroll\"><table><thead><tr>{}</tr></thead>\n<tbody>{}</tbody></table></div>\n", header,
              rows);
}

Html download(std::string_view name, const analysis::Table& figures) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '_';
  };
  std::string encoded;
  for (const unsigned char letter : analysis::as_tsv(figures))
    encoded += is_plain(letter) ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", letter);
  std::string file = lower_case(name);
  std::ranges::replace_if(file, std::not_fn(is_plain), '-');
  return html(R"(<a download="{}.tsv" href="data:text/tab-separated-values;charset=utf-8,{}">Save the numbers</a>)",
              file, encoded);
}

Html warning(std::string_view text) { return html("<p class=\"warning\">{}</p>\n", text); }

std::string percent(double share) {
  if (std::isnan(share)) return "–";
  const int decimals = share <= 0 || share >= 0.01 ? 1 : static_cast<int>(-std::floor(std::log10(share))) - 1;
  return fmt::format("{:.{}f}%", 100 * share, decimals);
}

}  // namespace ncdseq::results
