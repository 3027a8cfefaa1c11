#pragma once

// Charts as SVG that needs nothing of the page. One is as large as its names need, so no text is cut or scaled down.

#include <array>
#include <span>
#include <string>
#include <vector>

#include "results/html.hpp"

namespace ncdseq::results {

struct Chart {
  double width = 0;
  double height = 0;
  Html marks;
  analysis::Table numbers;
  bool lists_numbers = false;  ///< Under it, since it does not show them.
};

/// With links that save the picture and its numbers.
Html chart_card(std::string_view title, std::string_view caption, const Chart& chart);

/// Shares of one whole, for each of some named rows.
struct Shares {
  struct Row {
    std::string name;
    std::vector<double> values;  ///< One for each series.
    std::string note{};          ///< After a bar's figure.
  };
  std::vector<std::string> series;
  std::vector<Row> rows;
};

/// Horizontal bars, with a row's series one under another.
Chart bar_chart(const Shares& shares);
/// A grid with a column for each series. A row's own series, with its name, is drawn in another colour than the rest.
Chart heat_map(const Shares& shares);

/// Bars of equal width, from `first` on.
Chart histogram(const std::vector<std::uint64_t>& counts, double first, double width, std::string_view x_title);

struct Curve {
  struct Point {
    double x;
    double y;
    double deviation;  ///< Drawn as a band around y, unless it is NaN.
    bool is_best = false;
  };
  std::string name;
  std::vector<Point> points;  ///< By rising x. One at least.
};

inline constexpr std::size_t kColours = 8;

/// Of one to `kColours` curves. The x axis is logarithmic where it spans a tenfold range.
Chart line_chart(std::span<const Curve> curves, std::string_view x_title, std::string_view y_title);
/// A curve in the unit square, over the diagonal that it should follow.
Chart diagonal_chart(const Curve& curve, std::string_view x_title, std::string_view y_title);

struct Cloud {
  struct Point {
    double x;
    double y;
    std::size_t series;
    std::string id;
    std::string call;
  };
  std::vector<std::string> series;  ///< The last is the rest.
  std::vector<Point> points;        ///< One at least.
};

Chart scatter_chart(const Cloud& cloud, std::string_view x_title, std::string_view y_title);

// What the charts share.

inline constexpr double kLineHeight = 15;
inline constexpr std::string_view kFaint = "#5b6875";
inline constexpr std::string_view kRule = "#dde3e9";
/// The palette of Okabe and Ito, which colour-blind readers can tell apart, and then a grey for "the rest".
inline constexpr auto kPalette = std::to_array<std::string_view>(
    {"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d9cc2b", "#1b2530", "#a9b3bd"});

/// An upper bound in the usual sans-serif fonts.
double text_width(std::string_view text);
/// Adds it under the chart. `last_is_rest` greys the last name.
void add_legend(Chart& chart, const std::vector<std::string>& names, bool last_is_rest = false);

}  // namespace ncdseq::results
