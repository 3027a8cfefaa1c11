#include <algorithm>
#include <cmath>

#include "ncdseq/support/text.hpp"
#include "results/charts.hpp"

namespace ncdseq::results {
namespace {

constexpr double kWidth = 560;
constexpr double kHeight = 300;
constexpr double kLeft = 72;
constexpr double kRight = kWidth - 40;
constexpr double kTop = 56;  // Room for the figures above the marks.
constexpr double kBottom = kHeight - 40;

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

  [[nodiscard]] Chart draw(std::string_view x_title, std::string_view y_title, const Html& marks,
                           analysis::Table numbers) const {
    Html frame;
    for (const double tick : y.ticks) {
      frame += html(R"(<path stroke="{4}" d="M{0},{1:.1f}H{2}"/>)"
                    R"(<text fill="{5}" x="{0}" y="{1:.1f}" dx="-5" dy="4" text-anchor="end">{3}</text>)",
                    kLeft, down(tick), kRight, tick_text(tick), kRule, kFaint);
    }
    for (const double tick : x.ticks) {
      frame += html(R"(<path stroke="{3}" d="M{0:.1f},{1}v5"/>)"
                    R"(<text fill="{3}" x="{0:.1f}" y="{1}" dy="18" text-anchor="middle">{2}</text>)",
                    across(tick), kBottom, tick_text(tick), kFaint);
    }
    frame += html(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", (kLeft + kRight) / 2, kHeight - 4, x_title);
    frame += html(R"x(<text transform="translate(12 {}) rotate(-90)" text-anchor="middle">{}</text>)x",
                  (kTop + kBottom) / 2, y_title);
    return {kWidth, kHeight, frame + marks, std::move(numbers)};
  }
};

double half_band(const Curve::Point& point) { return std::isnan(point.deviation) ? 0 : point.deviation; }

Html draw_curve(const Plane& plane, const Curve& curve, std::string_view colour) {
  Html line;
  Html band;
  Html dots;
  for (const auto& point : curve.points) {
    const double x = plane.across(point.x);
    const double y = plane.down(point.y);
    line += plane.at(point.x, point.y);
    band = plane.at(point.x, point.y - half_band(point)) + band + plane.at(point.x, point.y + half_band(point));
    const std::string deviation = std::isnan(point.deviation) ? "" : fmt::format(" ± {:.3f}", point.deviation);
    dots += html(R"(<circle class="mark" cx="{:.1f}" cy="{:.1f}" r="3.5"><title>{} at {:g}: {:.3f}{}</title></circle>)",
                 x, y, curve.name, point.x, point.y, deviation);
    if (point.is_best) {
      dots += html(R"(<circle cx="{0:.1f}" cy="{1:.1f}" r="8" fill="none" stroke="{3}" stroke-width="1.5"/>)"
                   R"(<text x="{0:.1f}" y="{1:.1f}" dy="-12" fill="{3}" text-anchor="middle">best: {2:.3f}</text>)",
                   x, y, point.y, kPalette[kColours - 1]);
    }
    // A band needs two points.
    if (curve.points.size() == 1) line = band;
  }
  return html(R"(<g fill="{0}"><polygon class="band" opacity="0.18" points="{1}"/>)"
              R"(<polyline fill="none" stroke="{0}" stroke-width="2" points="{2}"/>{3}</g>)",
              colour, band, line, dots);
}

Chart draw_curves(const Plane& plane, std::span<const Curve> curves, std::string_view x_title, std::string_view y_title,
                  Html marks = {}) {
  analysis::Table numbers{{"curve", std::string(x_title), std::string(y_title), "±"}, {}};
  std::vector<std::string> names;
  for (const Curve& curve : curves) {
    marks += draw_curve(plane, curve, kPalette[names.size()]);
    names.push_back(curve.name);
    for (const auto& point : curve.points) numbers.rows.push_back({curve.name, point.x, point.y, point.deviation});
  }
  Chart chart = plane.draw(x_title, y_title, marks, std::move(numbers));
  chart.lists_numbers = true;
  add_legend(chart, names);
  return chart;
}

}  // namespace

Chart histogram(const std::vector<std::uint64_t>& counts, double first, double width, std::string_view x_title) {
  const Plane plane{Axis::linear(first, first + width * counts.size()), Axis::linear(0, std::ranges::max(counts), 1)};
  analysis::Table numbers{{"from", "to", "queries"}, {}};
  Html bars;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double from = first + width * i;
    numbers.rows.push_back({from, from + width, counts[i]});
    bars += html(R"(<rect class="mark" fill="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}">)"
                 "<title>{:g} to {:g}: {}</title></rect>\n",
                 kPalette[0], plane.across(from), plane.down(counts[i]),
                 0.92 * (plane.across(from + width) - plane.across(from)), kBottom - plane.down(counts[i]), from,
                 from + width, with_commas(counts[i]));
    if (counts[i] == 0) continue;
    bars += html(R"x(<text fill="{}" transform="translate({:.1f} {:.1f}) rotate(-90)">{}</text>)x", kFaint,
                 plane.across(from + width / 2) + 4, plane.down(counts[i]) - 3, tick_text(counts[i]));
  }
  return plane.draw(x_title, "queries", bars, std::move(numbers));
}

Chart line_chart(std::span<const Curve> curves, std::string_view x_title, std::string_view y_title) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Curve& curve : curves) {
    for (const auto& point : curve.points) {
      xs.push_back(point.x);
      ys.insert(ys.end(), {point.y - half_band(point), point.y + half_band(point)});
    }
  }
  const auto [left, right] = std::ranges::minmax(xs);
  const auto [bottom, top] = std::ranges::minmax(ys);
  const Plane plane{left > 0 && right >= 10 * left ? Axis::logarithmic_from(left, right) : Axis::linear(left, right, 1),
                    Axis::linear(bottom, top)};
  return draw_curves(plane, curves, x_title, y_title);
}

Chart diagonal_chart(const Curve& curve, std::string_view x_title, std::string_view y_title) {
  const Plane plane{Axis::linear(0, 1), Axis::linear(0, 1)};
  Html marks = html(R"(<polyline stroke="{}" stroke-width="2" stroke-dasharray="4" points="{}"/>)", kPalette[kColours],
                    plane.at(0, 0) + plane.at(1, 1));
  for (const auto& point : curve.points) {
    marks += html(R"(<text x="{:.1f}" y="{:.1f}" dy="-8" text-anchor="middle">{:.2f}</text>)", plane.across(point.x),
                  plane.down(point.y), point.y);
  }
  return draw_curves(plane, {&curve, 1}, x_title, y_title, marks);
}

Chart scatter_chart(const Cloud& cloud, std::string_view x_title, std::string_view y_title) {
  const auto axis = [&](double Cloud::Point::* value) {
    const auto [least, most] = std::ranges::minmax_element(cloud.points, {}, value);
    return Axis::linear((*least).*value, (*most).*value);
  };
  const Plane plane{axis(&Cloud::Point::x), axis(&Cloud::Point::y)};
  analysis::Table numbers{{"id", "call", std::string(x_title), std::string(y_title)}, {}};
  Html dots;
  for (const auto& [x, y, series, id, call] : cloud.points) {
    numbers.rows.push_back({id, call, x, y});
    dots += html(
        R"(<circle class="mark" fill="{}" cx="{:.1f}" cy="{:.1f}" r="2" opacity="0.7"><title>{}: {}</title></circle>)",
        kPalette[series + 1 == cloud.series.size() ? kColours : series], plane.across(x), plane.down(y), id, call);
  }
  Chart chart = plane.draw(x_title, y_title, dots, std::move(numbers));
  add_legend(chart, cloud.series, true);
  return chart;
}

}  // namespace ncdseq::results
