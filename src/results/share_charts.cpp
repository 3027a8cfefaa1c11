#include <algorithm>

#include "results/charts.hpp"

namespace ncdseq::results {
namespace {

constexpr std::size_t kMostLetters = 22;
constexpr double kLetterWidth = 6.4;

/// Cuts between UTF-8 characters.
std::string shortened(const std::string& name) {
  if (name.size() <= kMostLetters) return name;
  std::size_t end = kMostLetters - 1;
  while (end > 0 && (name[end] & 0xC0) == 0x80) --end;
  return name.substr(0, end) + "…";
}

double name_width(const std::string& name) { return kLetterWidth * std::min(name.size(), kMostLetters) + 12; }

double row_names_width(const Shares& shares) {
  double width = 0;
  for (const auto& row : shares.rows) width = std::max(width, name_width(row.name));
  return width;
}

Html row_name(const std::string& name, double right, double middle) {
  return html(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="end">{}<title>{}</title></text>)", right - 6, middle + 4,
              shortened(name), name);
}

struct Box {
  double x;
  double y;
  double width;
  double height;
};

Html mark(Box box, std::size_t colour, const Shares& shares, const Shares::Row& row, std::size_t series,
          double opacity = 1) {
  return html(R"(<rect class="mark c{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" opacity="{:.2f}">)"
              "<title>{}, {}: {}</title></rect>\n",
              colour, box.x, box.y, box.width, box.height, opacity, row.name, shares.series[series],
              percent(row.values[series]));
}

}  // namespace

Html svg(double height, const Html& marks) {
  return html("<svg role=\"img\" viewBox=\"0 0 {:.0f} {:.0f}\">\n{}</svg>\n", kChartWidth, height, marks);
}

Html legend(const std::vector<std::string>& names, bool last_is_rest) {
  if (names.size() < 2) return {};
  Html keys;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::size_t colour = last_is_rest && i + 1 == names.size() ? kColours : i % kColours;
    keys += html(R"(<span><i class="c{}"></i>{}</span>)", colour, names[i]);
  }
  return html("<div class=\"legend\">{}</div>\n", keys);
}

Html bar_chart(const Shares& shares) {
  constexpr double kFigureWidth = 48;
  const double left = row_names_width(shares);
  const double thickness = shares.rows.size() * shares.series.size() <= 10 ? 22 : 12;
  const double row_height = thickness * shares.series.size() + thickness / 2;
  double longest = 1e-9;
  for (const auto& row : shares.rows) longest = std::max(longest, std::ranges::max(row.values));
  Html marks;
  double top = 0;
  for (const auto& row : shares.rows) {
    marks += row_name(row.name, left, top + thickness * row.values.size() / 2);
    for (std::size_t i = 0; i < row.values.size(); ++i) {
      const Box box{left, top + thickness * i, row.values[i] / longest * (kChartWidth - left - kFigureWidth),
                    thickness - 1};
      marks += mark(box, i, shares, row, i);
      marks += html(R"(<text class="faint" x="{:.1f}" y="{:.1f}">{}</text>)", left + box.width + 4,
                    box.y + thickness / 2 + 3.5, percent(row.values[i]));
    }
    top += row_height;
  }
  return legend(shares.series) + svg(top, marks);
}

Html stacked_chart(const Shares& shares) {
  constexpr double kRowHeight = 22;
  const double left = row_names_width(shares);
  Html marks;
  double top = 0;
  for (const auto& row : shares.rows) {
    marks += row_name(row.name, left, top + kRowHeight / 2 - 2);
    Box box{left, top, 0, kRowHeight - 4};
    for (std::size_t i = 0; i < row.values.size(); ++i, box.x += box.width) {
      box.width = row.values[i] * (kChartWidth - left);
      marks += mark(box, i + 1 == row.values.size() ? kColours : i, shares, row, i);
    }
    top += kRowHeight;
  }
  return legend(shares.series, true) + svg(top, marks);
}

Html heat_map(const Shares& shares) {
  constexpr double kSlant = 0.72;  // How far a name at 45 degrees reaches, up and to the right.
  const double left = row_names_width(shares);
  double header = 0;
  double side = 46;
  for (std::size_t i = 0; i < shares.series.size(); ++i) {
    const double reach = kSlant * name_width(shares.series[i]);
    header = std::max(header, reach + 6);
    side = std::min(side, (kChartWidth - left - reach) / (i + 0.5));
  }
  Html marks;
  for (std::size_t i = 0; i < shares.series.size(); ++i) {
    marks += html(R"x(<text transform="translate({:.1f} {:.1f}) rotate(-45)">{}<title>{}</title></text>)x",
                  left + side * (i + 0.5), header - 5, shortened(shares.series[i]), shares.series[i]);
  }
  double top = header;
  for (const auto& row : shares.rows) {
    marks += row_name(row.name, left, top + side / 2);
    for (std::size_t i = 0; i < row.values.size(); ++i) {
      const double share = row.values[i];
      const Box box{left + side * i, top, side - 1, side - 1};
      marks += mark(box, row.name == shares.series[i] ? 0 : 5, shares, row, i, 0.04 + 0.96 * share);
      if (share < 0.005) continue;
      marks += html(R"(<text class="{}" x="{:.1f}" y="{:.1f}" text-anchor="middle" font-size="{:.0f}">{:.0f}</text>)",
                    share > 0.6 ? "light" : "", box.x + box.width / 2, top + side / 2 + 3, std::min(12.0, side / 2),
                    100 * share);
    }
    top += side;
  }
  return svg(top, marks);
}

}  // namespace ncdseq::results
