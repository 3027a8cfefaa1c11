#include "results/html.hpp"

#include <algorithm>
#include <cmath>

#include "ncdseq/support/text.hpp"

namespace ncdseq::results {
namespace {

// The classes c0 to c7 are the palette of Okabe and Ito, which colour-blind readers can tell apart; c8 is "the rest".
constexpr const char kStyle[] = R"(
:root {{ color-scheme: light dark; --page: #f4f6f8; --card: #fff; --ink: #1b2530; --faint: #5b6875; --rule: #dde3e9 }}
@media (prefers-color-scheme: dark) {{
  :root {{ --page: #12171d; --card: #1b222a; --ink: #e3e9ef; --faint: #9aa7b4; --rule: #333e49 }}
}}
body {{ margin: 0 auto; max-width: 1320px; padding: 20px 24px 48px; background: var(--page); color: var(--ink);
  font: 14px/1.45 system-ui, "Segoe UI", Helvetica, Arial, sans-serif }}
h1 {{ font-size: 24px; margin: 0 0 14px; overflow-wrap: anywhere }}
h1 small {{ color: var(--faint); font-weight: 400; font-size: 14px; margin-left: 8px }}
h2 {{ font-size: 18px; margin: 26px 0 10px }}
h3 {{ font-size: 14px; margin: 0 }}
p {{ color: var(--faint); font-size: 12px; margin: 2px 0 10px }}
summary {{ cursor: pointer; font-size: 16px; font-weight: 600; padding: 10px 0 }}
details {{ border-top: 1px solid var(--rule) }}
.tiles, .cards {{ display: grid; gap: 12px; margin-bottom: 12px }}
.tiles {{ grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)) }}
.cards {{ grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr)) }}
.tiles div, .card {{ background: var(--card); border: 1px solid var(--rule); border-radius: 8px; padding: 12px 16px }}
.tiles div {{ color: var(--faint); font-size: 12px }}
.tiles b {{ display: block; color: var(--ink); font-size: 22px; font-weight: 600 }}
.warning {{ border-left: 4px solid #e69f00; background: var(--card); color: var(--ink); font-size: 14px; padding: 10px }}
.scroll {{ overflow: auto; max-height: 420px }}
table {{ border-collapse: collapse; width: 100%; font-size: 13px; font-variant-numeric: tabular-nums }}
th, td {{ text-align: left; padding: 4px 8px; border-bottom: 1px solid var(--rule); vertical-align: top }}
td {{ overflow-wrap: anywhere; min-width: 7em }}
th {{ position: sticky; top: 0; background: var(--card); color: var(--faint); font-weight: 500; vertical-align: bottom }}
.number {{ text-align: right; min-width: 0 }}
td.number {{ white-space: nowrap }}
.legend {{ display: flex; flex-wrap: wrap; gap: 2px 14px; font-size: 12px; margin-bottom: 6px }}
.legend i {{ display: inline-block; width: 10px; height: 10px; border-radius: 2px; margin-right: 5px;
  background: currentColor }}
svg {{ display: block; width: 100%; max-width: 480px; margin: 0 auto; font-size: 11px; fill: var(--ink) }}
svg .faint {{ fill: var(--faint) }}
svg .grid {{ stroke: var(--rule); fill: none }}
svg .mark {{ fill: currentColor }}
svg .band {{ fill: currentColor; opacity: .18 }}
svg .curve {{ fill: none; stroke: currentColor; stroke-width: 2 }}
svg .light {{ fill: #fff }}
.c0 {{ color: #0072b2 }} .c1 {{ color: #e69f00 }} .c2 {{ color: #009e73 }} .c3 {{ color: #cc79a7 }}
.c4 {{ color: #56b4e9 }} .c5 {{ color: #d55e00 }} .c6 {{ color: #d9cc2b }} .c7 {{ color: var(--ink) }}
.c8 {{ color: #a9b3bd }}
)";

bool is_number(const analysis::Table::Cell& cell) { return !std::holds_alternative<std::string>(cell); }

}  // namespace

std::string Html::escape(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    const bool special = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    special ? escaped += fmt::format("&#{};", int{letter}) : escaped += letter;
  }
  return escaped;
}

Html page(std::string_view title, const Html& body) {
  return html(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}: ncdseq report</title>
<style>{1}</style>
</head>
<body>
<h1>{0}<small>ncdseq report</small></h1>
{2}</body>
</html>
)",
              title, html(kStyle), body);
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
  constexpr int kDecimals = 3;
  if (figures.rows.empty()) return html("<p>None.</p>");
  const auto alignment = [&](std::size_t i) {
    return is_number(figures.rows[0][i]) ? html(" class=\"number\"") : Html();
  };
  Html rows = html("<tr>");
  for (std::size_t i = 0; i < figures.header.size(); ++i) {
    std::string name = figures.header[i];
    std::ranges::replace(name, '_', ' ');
    rows += html("<th{}>{}</th>", alignment(i), name);
  }
  for (const auto& row : figures.rows) {
    rows += html("</tr>\n<tr>");
    for (std::size_t i = 0; i < row.size(); ++i) {
      const auto* count = std::get_if<std::uint64_t>(&row[i]);
      rows += html("<td{}>{}</td>", alignment(i), count ? with_commas(*count) : analysis::as_text(row[i], kDecimals));
    }
  }
  return html("<div class=\"scroll\"><table>{}</tr></table></div>\n", rows);
}

std::string percent(double share) { return std::isnan(share) ? "–" : fmt::format("{:.1f}%", 100 * share); }

}  // namespace ncdseq::results
