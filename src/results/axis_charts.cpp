#include <algorithm>
#include <cmath>

#include "ncdseq/support/text.hpp"
#include "results/charts.hpp"

namespace ncdseq::results {
namespace {

constexpr double kHeight = 260;
constexpr double kLeft = 60;
constexpr double kRight = kChartWidth - 18;
constexpr double kTop = 8;
constexpr double kBottom = kHeight - 38;

struct Axis {
  double low;
  double high;
  bool logarithmic = false;
  std::vector<double> ticks;

  /// From round number to round number, in about five steps.
  static Axis linear(double low, double high, double least_step = 0.001) {
    const double rough = std::max((high - low) / 5, least_step);
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double step = power * (rough <= power ? 1 : rough <= 2.001 * power ? 2 : rough <= 5 * power ? 5 : 10);
    const auto first = std::llround(std::floor(low / step + 1e-9));
    const auto last = std::max(first + 1, std::llround(std::ceil(high / step - 1e-9)));
    Axis axis{first * step, last * step, false, {}};
    for (auto i = first; i <= last; ++i) axis.ticks.push_back(i * step);
    return axis;
  }

  static Axis logarithmic_from(double low, double high) {
    Axis axis{low / 1.15, high * 1.15, true, {}};
    for (int exponent = std::floor(std::log10(axis.low)); exponent <= std::log10(axis.high); ++exponent) {
      for (const int digit : {1, 2, 5}) {
        const double tick = digit * std::pow(10, exponent);
        if (tick >= axis.low && tick <= axis.high && (digit == 1 || high < 300 * low)) axis.ticks.push_back(tick);
      }
    }
    return axis;
  }

  [[nodiscard]] double fraction(double value) const {
    return logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
  }
};

std::string tick_text(double value) {
  return value >= 1e5    ? with_prefix(value)
         : value >= 1000 ? with_commas(std::llround(value))
                         : fmt::format("{:g}", value);
}

struct Plane {
  Axis x;
  Axis y;

  [[nodiscard]] double across(double value) const { return kLeft + x.fraction(value) * (kRight - kLeft); }
  [[nodiscard]] double down(double value) const {
    return kBottom - std::clamp(y.fraction(value), 0.0, 1.0) * (kBottom - kTop);
  }
  [[nodiscard]] Html at(double x_value, double y_value) const {
    return html("{:.1f},{:.1f} ", across(x_value), down(y_value));
  }

  [[nodiscard]] Html draw(std::string_view x_title, std::string_view y_title, const Html& marks) const {
    Html frame;
    for (const double tick : y.ticks) {
      frame += html(R"(<path class="grid" d="M{0},{1:.1f}H{2}"/>)"
                    R"(<text class="faint" x="{0}" y="{1:.1f}" dx="-5" dy="4" text-anchor="end">{3}</text>)",
                    kLeft, down(tick), kRight, tick_text(tick));
    }
    for (const double tick : x.ticks) {
      frame += html(R"(<path class="grid" d="M{0:.1f},{1}v5"/>)"
                    R"(<text class="faint" x="{0:.1f}" y="{1}" dy="17" text-anchor="middle">{2}</text>)",
                    across(tick), kBottom, tick_text(tick));
    }
    frame += html(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", (kLeft + kRight) / 2, kHeight - 3, x_title);
    frame += html(R"x(<text transform="translate(10 {}) rotate(-90)" text-anchor="middle">{}</text>)x",
                  (kTop + kBottom) / 2, y_title);
    return svg(kHeight, frame + marks);
  }
};

double half_band(const Curve::Point& point) { return std::isnan(point.deviation) ? 0 : point.deviation; }

Html draw_curve(const Plane& plane, const Curve& curve, std::size_t colour) {
  Html line;
  Html band;
  Html dots;
  for (const auto& point : curve.points) {
    line += plane.at(point.x, point.y);
    band = plane.at(point.x, point.y - half_band(point)) + band + plane.at(point.x, point.y + half_band(point));
    const std::string deviation = std::isnan(point.deviation) ? "" : fmt::format(" ± {:.3f}", point.deviation);
    dots += html(R"(<circle class="mark" cx="{:.1f}" cy="{:.1f}" r="3.5"><title>{} at {:g}: {:.3f}{}</title></circle>)",
                 plane.across(point.x), plane.down(point.y), curve.name, point.x, point.y, deviation);
    // A band needs two points.
    if (curve.points.size() == 1) line = band;
  }
  return html(R"(<g class="c{}"><polygon class="band" points="{}"/><polyline class="curve" points="{}"/>{}</g>)",
              colour % kColours, band, line, dots);
}

}  // namespace

Html histogram(const std::vector<std::uint64_t>& counts, double first, double width, std::string_view x_title) {
  const Plane plane{Axis::linear(first, first + width * counts.size()), Axis::linear(0, std::ranges::max(counts), 1)};
  Html bars;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double from = first + width * i;
    bars += html(R"(<rect class="mark c0" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}">)"
                 "<title>{:g} to {:g}: {}</title></rect>\n",
                 plane.across(from), plane.down(counts[i]), 0.92 * (plane.across(from + width) - plane.across(from)),
                 kBottom - plane.down(counts[i]), from, from + width, with_commas(counts[i]));
  }
  return plane.draw(x_title, "queries", bars);
}

Html line_chart(const std::vector<Curve>& curves, std::string_view x_title, std::string_view y_title) {
  std::vector<double> xs;
  std::vector<double> ys;
  std::vector<std::string> names;
  for (const Curve& curve : curves) {
    names.push_back(curve.name);
    for (const auto& point : curve.points) {
      xs.push_back(point.x);
      ys.insert(ys.end(), {point.y - half_band(point), point.y + half_band(point)});
    }
  }
  if (xs.empty()) return html("<p>No figures.</p>");
  const auto [left, right] = std::ranges::minmax(xs);
  const auto [bottom, top] = std::ranges::minmax(ys);
  const Plane plane{left > 0 && right >= 10 * left ? Axis::logarithmic_from(left, right) : Axis::linear(left, right, 1),
                    Axis::linear(bottom, top)};
  Html marks;
  for (std::size_t i = 0; i < curves.size(); ++i) marks += draw_curve(plane, curves[i], i);
  return legend(names) + plane.draw(x_title, y_title, marks);
}

Html diagonal_chart(const Curve& curve, std::string_view x_title, std::string_view y_title) {
  const Plane plane{Axis::linear(0, 1), Axis::linear(0, 1)};
  const Html diagonal =
      html(R"(<polyline class="curve c8" stroke-dasharray="4" points="{}"/>)", plane.at(0, 0) + plane.at(1, 1));
  return plane.draw(x_title, y_title, diagonal + draw_curve(plane, curve, 0));
}

Html scatter_chart(const Cloud& cloud, std::string_view x_title, std::string_view y_title) {
  const auto axis = [&](double Cloud::Point::*value) {
    const auto [least, most] = std::ranges::minmax_element(cloud.points, {}, value);
    return Axis::linear((*least).*value, (*most).*value);
  };
  const Plane plane{axis(&Cloud::Point::x), axis(&Cloud::Point::y)};
  Html dots;
  for (const auto& [x, y, series, title] : cloud.points) {
    dots += html(R"(<circle class="mark c{}" cx="{:.1f}" cy="{:.1f}" r="2" opacity="0.7"><title>{}</title></circle>)",
                 series + 1 == cloud.series.size() ? kColours : series, plane.across(x), plane.down(y), title);
  }
  return legend(cloud.series, true) + plane.draw(x_title, y_title, dots);
}

}  // namespace ncdseq::results
