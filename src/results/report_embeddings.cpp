#include <algorithm>

#include "ncdseq/labels/homonyms.hpp"
#include "ncdseq/support/text.hpp"
#include "results/charts.hpp"
#include "results/report_parts.hpp"

namespace ncdseq::results {

Html embedding_card(const analysis::Projection& projection, const labels::Labels& labels, std::size_t column) {
  if (projection.points.empty()) return {};
  const labels::DistinctNames names(labels);
  Composition calls_shown{{}, {}, projection.points.size()};
  for (const auto& point : projection.points) {
    if (point.calls[column] != labels::kNone) ++calls_shown.counts[names(point.calls[column])];
  }
  Cloud cloud{commonest({calls_shown}, kColours - 1), {}};
  for (const auto& [id, calls, place] : projection.points) {
    const std::string& name = names(calls[column]);
    const std::size_t series = std::ranges::find(cloud.series, name) - cloud.series.begin();
    cloud.points.push_back({place[0], place[1], series, id, name.empty() ? "no " + labels.columns[column] : name});
  }
  cloud.series.emplace_back("others, or no call");
  const auto title = [&](std::size_t axis) {
    return fmt::format("component {} ({})", axis + 1, percent(projection.explained[axis]));
  };
  return chart_card(
      "Embeddings",
      fmt::format("{} queries by their calls, on the two principal components with their shares of the variance.",
                  with_commas(projection.points.size())),
      scatter_chart(cloud, title(0), title(1)));
}

}  // namespace ncdseq::results
