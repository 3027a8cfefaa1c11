#pragma once

// Charts as inline SVG. Each mark has a tooltip with its figures.

#include <optional>
#include <string>
#include <vector>

#include "results/html.hpp"

namespace ncdseq::results {

/// Shares of one whole, for each of some named rows.
struct Shares {
  struct Row {
    std::string name;
    std::vector<double> values;  ///< One for each series.
  };
  std::vector<std::string> series;
  std::vector<Row> rows;
};

/// Horizontal bars, with a row's series one under another.
Html bar_chart(const Shares& shares);
/// Horizontal bars, with a row's series end to end. The last series is the rest.
Html stacked_chart(const Shares& shares);
/// A grid with a column for each series. A row's own series, with its name, is drawn in another colour than the rest.
Html heat_map(const Shares& shares);

/// Bars of equal width, from `first` on.
Html histogram(const std::vector<std::uint64_t>& counts, double first, double width, std::string_view x_title);

struct Curve {
  struct Point {
    double x;
    double y;
    double deviation;  ///< Drawn as a band around y, unless it is NaN.
  };
  std::string name;
  std::vector<Point> points;  ///< By rising x.
};

/// The x axis is logarithmic where it spans a tenfold range.
Html line_chart(const std::vector<Curve>& curves, std::string_view x_title, std::string_view y_title);
/// A curve in the unit square, over the diagonal that it should follow.
Html diagonal_chart(const Curve& curve, std::string_view x_title, std::string_view y_title);

struct Cloud {
  struct Point {
    double x;
    double y;
    std::size_t series;
    std::string title;
  };
  std::vector<std::string> series;  ///< The last is the rest.
  std::vector<Point> points;        ///< One at least.
};

Html scatter_chart(const Cloud& cloud, std::string_view x_title, std::string_view y_title);

// What the charts share.

inline constexpr double kChartWidth = 400;
inline constexpr std::size_t kColours = 8;

Html svg(double height, const Html& marks);
/// `last_is_rest` greys the last name.
Html legend(const std::vector<std::string>& names, bool last_is_rest = false);

}  // namespace ncdseq::results
