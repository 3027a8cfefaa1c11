#include "ncdseq/pipeline/folds.hpp"

#include <algorithm>
#include <map>

#include "ncdseq/calls/grouping.hpp"
#include "ncdseq/support/error.hpp"

namespace ncdseq::pipeline {
namespace {

/// Segments that go to one fold together.
struct Unit {
  std::uint64_t stratum = 0;
  std::uint64_t lot = 0;
  double references = 0;
  std::vector<std::size_t> segments;
};

std::vector<Unit> make_units(const database::Catalogue& catalogue, const Folding& folding,
                             const std::vector<bool>& dropped, std::uint64_t seed) {
  const labels::Labels& labels = catalogue.labels;
  const bool holds_out = !folding.hold_out.empty();
  if (holds_out && folding.hold_out != calls::kByGenome) (void)labels.require_column(folding.hold_out, "--hold-out");
  const auto groups =
      calls::Grouping::by_column(catalogue, holds_out ? folding.hold_out : std::string(calls::kByGenome));
  const std::size_t column =
      folding.stratify.empty() ? labels.columns.size() - 1 : labels.require_column(folding.stratify, "--stratify");
  std::map<std::pair<bool, std::uint64_t>, Unit> units;
  for (std::size_t place = 0; place < catalogue.segments.size(); ++place) {
    if (dropped[place]) continue;
    const auto& segment = catalogue.segments[place];
    const std::uint32_t group = holds_out ? groups.of_record[segment.record] : calls::Grouping::kNoGroup;
    const bool grouped = group != calls::Grouping::kNoGroup;
    Unit& unit = units[{grouped, grouped ? group : segment.first_reference}];
    if (!holds_out)
      unit.stratum = hash_bytes(labels.name(labels.row(catalogue.records[segment.record].label_row)[column]), seed);
    unit.lot = hash_pair(seed, grouped ? groups.identities[group] : segment.identity_of(segment.first_reference));
    unit.references += segment.count;
    unit.segments.push_back(place);
  }
  std::vector<Unit> ordered;
  ordered.reserve(units.size());
  for (auto& entry : units) ordered.push_back(std::move(entry.second));
  std::stable_sort(ordered.begin(), ordered.end(),
                   [](auto& a, auto& b) { return std::tie(a.stratum, a.lot) < std::tie(b.stratum, b.lot); });
  return ordered;
}

}  // namespace

std::vector<std::uint32_t> assign_folds(const database::Catalogue& catalogue, const Folding& folding,
                                        const std::vector<bool>& dropped, std::uint64_t seed) {
  const auto units = make_units(catalogue, folding, dropped, seed);
  if (units.size() < folding.shares.size()) {
    refuse("{} {} cannot fill {} folds or parts", units.size(),
           folding.hold_out.empty() ? "references" : "groups by " + folding.hold_out, folding.shares.size());
  }
  std::vector<std::uint32_t> folds(catalogue.segments.size(), kNoFold);
  // Each unit goes to the fold that is least full for its share, so every stretch of the order is spread evenly.
  std::vector<double> fullness(folding.shares.size());
  for (const Unit& unit : units) {
    const std::size_t fold = std::min_element(fullness.begin(), fullness.end()) - fullness.begin();
    fullness[fold] += unit.references / folding.shares[fold];
    for (const std::size_t segment : unit.segments) folds[segment] = fold;
  }
  return folds;
}

}  // namespace ncdseq::pipeline
