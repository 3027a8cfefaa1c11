#include "engines/dna/index/clade_choice.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "engines/dna/context_model.hpp"

namespace ncdseq::engines::dna {
namespace {

/// A gene's model is small, and says little of other genes, even of its own species.
constexpr std::size_t kMostGeneClades = 16'384;

struct Cut {
  double worth;
  Range clade;
  std::size_t at;

  bool operator<(const Cut& other) const { return std::pair(worth, at) < std::pair(other.worth, other.at); }
};

/// At the highest rank that divides the clade, and as near its middle as may be. `depths` say how many labels each
/// member shares with the one before. Models differ less with each rank down, and a large clade brings more reads.
Cut best_cut(std::span<const std::size_t> depths, Range clade) {
  constexpr double kFallPerRank = 3;
  const auto merit = [&](std::size_t at) {
    return std::pair(depths[at], std::abs(static_cast<std::int64_t>(2 * at - clade.begin - clade.end)));
  };
  Cut cut{std::sqrt(static_cast<double>(clade.size())), clade, clade.begin + 1};
  for (std::size_t at = cut.at; at < clade.end; ++at) cut.at = merit(at) < merit(cut.at) ? at : cut.at;
  for (std::size_t depth = 0; depth < depths[cut.at]; ++depth) cut.worth /= kFallPerRank;
  return cut;
}

struct Clade {
  std::uint32_t representative;
  std::span<const std::uint32_t> members;
};

void cut_into_clades(const labels::Labels& labels, const ReferenceMap& references,
                     std::span<const std::uint32_t> members, std::size_t budget, std::vector<Clade>& clades) {
  if (members.empty()) return;
  std::vector<std::size_t> depths(members.size());
  for (std::size_t i = 1; i < members.size(); ++i) {
    const auto row = labels.row(references[members[i]].label_row);
    depths[i] = std::ranges::mismatch(row, labels.row(references[members[i - 1]].label_row)).in1 - row.begin();
  }
  std::vector<std::size_t> bounds{0, members.size()};
  std::priority_queue<Cut> cuts;
  const auto consider = [&](Range clade) {
    if (clade.size() > 1) cuts.push(best_cut(depths, clade));
  };
  for (consider({0, members.size()}); bounds.size() <= budget && !cuts.empty();) {
    const Cut cut = cuts.top();
    cuts.pop();
    bounds.push_back(cut.at);
    consider({cut.clade.begin, cut.at});
    consider({cut.at, cut.clade.end});
  }
  std::ranges::sort(bounds);
  for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
    // The middle member is likely to be of the main taxon, and the first with its labels is the longest.
    std::size_t chosen = (bounds[i] + bounds[i + 1]) / 2;
    while (chosen > bounds[i] && depths[chosen] == labels.columns.size()) --chosen;
    clades.push_back({members[chosen], members.subspan(bounds[i], bounds[i + 1] - bounds[i])});
  }
}

}  // namespace

calls::Clades choose_clades(const labels::Labels& labels, const ReferenceMap& references,
                            std::span<const std::uint32_t> order, ReferenceKind kind, const Density& density) {
  std::vector<std::uint32_t> large;
  std::vector<std::uint32_t> small;
  for (const std::uint32_t reference : order)
    (is_large(references[reference].length) ? large : small).push_back(reference);
  std::vector<Clade> chosen;
  cut_into_clades(labels, references, large, density.most_large_clades, chosen);
  cut_into_clades(labels, references, small,
                  kind == ReferenceKind::kGenes ? kMostGeneClades : density.most_small_clades, chosen);
  std::ranges::stable_sort(chosen, std::greater(),
                           [&](const Clade& clade) { return context_words(references[clade.representative].length); });
  calls::Clades clades{{}, std::vector<std::uint32_t>(references.size())};
  for (const auto& [representative, members] : chosen) {
    for (const std::uint32_t member : members) clades.of_reference[member] = clades.representatives.size();
    clades.representatives.push_back(representative);
  }
  return clades;
}

}  // namespace ncdseq::engines::dna
