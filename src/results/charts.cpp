#include "results/charts.hpp"

#include <algorithm>

namespace ncdseq::results {

double text_width(std::string_view text) {
  const auto width_of = [](unsigned char byte) {
    const auto is_in = [&](std::string_view letters) { return letters.contains(static_cast<char>(byte)); };
    if (byte >= 0x80) return 5.0;  // Two bytes make a letter, and three an ideogram.
    if (is_in("mwMW@%")) return 12.0;
    if (is_in("fijlrt .,:;|()'")) return 5.0;
    return (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') ? 7.7 : 10.0;
  };
  double width = 0;
  for (const char byte : text) width += width_of(byte);
  return width;
}

void add_legend(Chart& chart, const std::vector<std::string>& names, bool last_is_rest) {
  constexpr double kKeyWidth = 30;
  if (names.size() < 2) return;
  double left = 0;
  chart.height += 8;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const double width = kKeyWidth + text_width(names[i]);
    if (left > 0 && left + width > chart.width) left = 0, chart.height += kLineHeight + 2;
    chart.marks += html(R"(<rect x="{:.1f}" y="{:.1f}" width="10" height="10" fill="{}"/>)"
                        R"(<text x="{:.1f}" y="{:.1f}">{}</text>)",
                        left, chart.height + 2, kPalette[last_is_rest && i + 1 == names.size() ? kColours : i],
                        left + 15, chart.height + 11, names[i]);
    chart.width = std::max(chart.width, left += width);
  }
  chart.height += kLineHeight + 2;
}

Html chart_card(std::string_view title, std::string_view caption, const Chart& chart) {
  const Html picture =
      html(R"(<div class="scroll"><svg role="img" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )"
           R"(font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1b2530"><title>{2}</title>)"
           R"(<rect width="{0:.0f}" height="{1:.0f}" fill="#fff"/>{3}</svg></div>)",
           chart.width, chart.height, title, chart.marks);
  const Html tools = html(R"(<div class="tools"><button class="save">Save the picture</button>{}</div>)",
                          download(title, chart.numbers));
  return card(title, caption,
              picture + tools + (chart.lists_numbers ? fold("Numbers", false, table(chart.numbers)) : Html()));
}

}  // namespace ncdseq::results
