#include <algorithm>
#include <cmath>

#include "ncdseq/support/text.hpp"
#include "results/charts.hpp"

namespace ncdseq::results {
namespace {

/// A name at the left of a row, broken only between words.
class RowName {
 public:
  explicit RowName(const std::string& name) {
    constexpr double kUsualWidth = 230;
    for (const std::string_view word : split(name, ' ')) {
      if (lines_.empty() || text_width(lines_.back()) + text_width(word) > kUsualWidth) lines_.emplace_back();
      lines_.back() += fmt::format("{} ", word);
    }
  }

  [[nodiscard]] double width() const { return text_width(std::ranges::max(lines_, {}, text_width)) + 8; }
  [[nodiscard]] double height() const { return kLineHeight * static_cast<double>(lines_.size()); }
  [[nodiscard]] Html draw(double right, double middle) const {
    Html spans;
    double baseline = middle - height() / 2 - 3.5;
    for (const auto& line : lines_)
      spans += html(R"(<tspan x="{:.1f}" y="{:.1f}">{}</tspan>)", right - 6, baseline += kLineHeight, line);
    return html(R"(<text text-anchor="end">{}</text>)", spans);
  }

 private:
  std::vector<std::string> lines_;
};

double row_names_width(const Shares& shares) {
  double width = 0;
  for (const auto& row : shares.rows) width = std::max(width, RowName(row.name).width());
  return width;
}

analysis::Table numbers_of(const Shares& shares) {
  analysis::Table numbers{{"name"}, {}};
  numbers.header.insert(numbers.header.end(), shares.series.begin(), shares.series.end());
  for (const auto& row : shares.rows) {
    auto& cells = numbers.rows.emplace_back(1, row.name);
    cells.insert(cells.end(), row.values.begin(), row.values.end());
  }
  return numbers;
}

struct Box {
  double x;
  double y;
  double width;
  double height;
};

Html mark(Box box, std::size_t colour, const Shares& shares, const Shares::Row& row, std::size_t series,
          double opacity = 1) {
  return html(R"(<rect class="mark" fill="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" opacity="{:.2f}">)"
              "<title>{}, {}: {}</title></rect>\n",
              kPalette[colour], box.x, box.y, box.width, box.height, opacity, row.name, shares.series[series],
              percent(row.values[series]));
}

}  // namespace

Chart bar_chart(const Shares& shares) {
  constexpr double kLongestBar = 220;
  constexpr double kThickness = 16;
  const double left = row_names_width(shares);
  double longest = 1e-12;
  for (const auto& row : shares.rows) longest = std::max(longest, std::ranges::max(row.values));
  Chart chart{left + kLongestBar, 0, {}, numbers_of(shares)};
  for (const auto& row : shares.rows) {
    const RowName name(row.name);
    const double bars_height = kThickness * static_cast<double>(row.values.size());
    const double height = std::max(bars_height, name.height()) + 5;
    chart.marks += name.draw(left, chart.height + height / 2);
    Box box{left, chart.height + (height - bars_height) / 2, 0, kThickness - 1};
    for (std::size_t i = 0; i < row.values.size(); ++i, box.y += kThickness) {
      box.width = row.values[i] / longest * kLongestBar;
      const std::string figure = percent(row.values[i]) + row.note;
      chart.marks += mark(box, i, shares, row, i);
      chart.marks +=
          html(R"(<text fill="{}" x="{:.1f}" y="{:.1f}">{}</text>)", kFaint, left + box.width + 4, box.y + 12, figure);
      chart.width = std::max(chart.width, left + box.width + text_width(figure) + 6);
    }
    chart.height += height;
  }
  add_legend(chart, shares.series);
  return chart;
}

Chart heat_map(const Shares& shares) {
  constexpr double kSlant = 0.71;  // How far a name at 45 degrees reaches, up and to the right.
  const double left = row_names_width(shares);
  double side = 0;
  for (const auto& row : shares.rows) {
    for (const double share : row.values) side = std::max(side, text_width(percent(share)) + 6);
  }
  const auto middle_of = [&](std::size_t column) { return left + side * (static_cast<double>(column) + 0.5); };
  Chart chart{middle_of(shares.series.size()), 0, {}, numbers_of(shares)};
  for (std::size_t i = 0; i < shares.series.size(); ++i) {
    const double reach = kSlant * text_width(shares.series[i]) + kLineHeight;
    chart.height = std::max(chart.height, reach + 2);
    chart.width = std::max(chart.width, middle_of(i) + reach);
  }
  for (std::size_t i = 0; i < shares.series.size(); ++i) {
    chart.marks += html(R"x(<text transform="translate({:.1f} {:.1f}) rotate(-45)">{}</text>)x", middle_of(i),
                        chart.height - 5, shares.series[i]);
  }
  for (const auto& row : shares.rows) {
    const RowName name(row.name);
    const double height = name.height() + 7;
    chart.marks += name.draw(left, chart.height + height / 2);
    for (std::size_t i = 0; i < row.values.size(); ++i) {
      const double share = row.values[i];
      // The root keeps small shares visible, and the text stays dark on the fullest.
      chart.marks += mark({middle_of(i) - side / 2, chart.height, side - 1, height - 1},
                          row.name == shares.series[i] ? 4 : 1, shares, row, i, 0.04 + 0.96 * std::sqrt(share));
      if (share == 0) continue;
      chart.marks += html(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="middle">{}</text>)", middle_of(i),
                          chart.height + height / 2 + 4, percent(share));
    }
    chart.height += height;
  }
  return chart;
}

}  // namespace ncdseq::results
