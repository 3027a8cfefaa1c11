#include "ncdseq/analysis/bins.hpp"

#include <algorithm>
#include <map>

#include "ncdseq/analysis/call_counts.hpp"

namespace ncdseq::analysis {
namespace {

using labels::kNone;
using labels::TaxonId;

struct BinTally {
  struct Aligned {
    std::uint64_t bases = 0;
    std::uint64_t differences = 0;
  };
  std::map<TaxonId, std::uint64_t> called_bases;
  std::map<std::uint64_t, Aligned> by_reference;
};

// GTDB's bounds of a species.
constexpr double kLeastSpeciesIdentity = 0.95;
bool is_of_nearest_species(const Bin& bin) { return bin.identity >= kLeastSpeciesIdentity && bin.aligned > 0.5; }

bool descends_from(const labels::Labels& labels, TaxonId taxon, TaxonId ancestor) {
  while (taxon > ancestor) taxon = labels.taxa[taxon].parent;  // A parent is numbered before its children.
  return taxon == ancestor;
}

class BinCaller {
 public:
  explicit BinCaller(const store::ResultReader& result)
      : labels_(result.catalogue().labels),
        references_(result.hit_references()),
        species_(labels_.find_column("species")),
        has_alignments_(result.shape().has_alignments) {}

  void call(const BinTally& tally, Bin& bin) const {
    bin.calls.assign(labels_.columns.size(), kNone);
    bin.supports.assign(bin.calls.size(), NAN);
    std::vector<double> called_shares(bin.calls.size());
    for (const auto& [taxon, bases] : tally.called_bases) {
      const double share = static_cast<double>(bases) / static_cast<double>(bin.bases);
      called_shares[labels_.taxa[taxon].column] += share;
      if (share > 0.5) bin.calls[labels_.taxa[taxon].column] = taxon;
    }
    const auto nearest_row = find_nearest(tally, bin);
    if (species_ && !nearest_row.empty()) settle_species(nearest_row, *species_, bin);
    for (std::size_t column = 0; column < bin.calls.size(); ++column) {
      const auto called = tally.called_bases.find(bin.calls[column]);
      if (bin.calls[column] == kNone) continue;
      bin.supports[column] =
          called == tally.called_bases.end() ? 0 : static_cast<double>(called->second) / static_cast<double>(bin.bases);
    }
    if (has_alignments_ && bin.bases > 0) bin.new_from = find_novelty(nearest_row, called_shares, bin);
  }

 private:
  std::span<const TaxonId> find_nearest(const BinTally& tally, Bin& bin) const {
    // Weighed as alignments are, so that a strain beats a sister species that lines up with a little more.
    constexpr double kDifferenceCost = 2;
    const auto best = std::ranges::max_element(tally.by_reference, {}, [](const auto& each) {
      return static_cast<double>(each.second.bases) - kDifferenceCost * static_cast<double>(each.second.differences);
    });
    if (best == tally.by_reference.end()) return {};
    const auto reference = references_.describe(best->first);
    const auto aligned = static_cast<double>(best->second.bases);
    bin.nearest = reference.name;
    bin.identity = 1 - static_cast<double>(best->second.differences) / aligned;
    bin.aligned = aligned / static_cast<double>(bin.bases);
    return labels_.row(reference.label_row);
  }

  /// A whole genome's identity says more than its contigs' calls do.
  void settle_species(std::span<const TaxonId> nearest_row, std::size_t species, Bin& bin) const {
    const auto lineage = std::span(bin.calls).first(labels_.lineage_depth);
    if (bin.identity < kLeastSpeciesIdentity) {
      std::ranges::fill(lineage.subspan(species), kNone);
    } else if (is_of_nearest_species(bin) && nearest_row[species] != kNone &&
               lineage[species] != nearest_row[species]) {
      std::ranges::fill(lineage, kNone);
      std::ranges::copy(nearest_row.first(species + 1), lineage.begin());
    }
  }

  [[nodiscard]] std::optional<std::size_t> find_novelty(std::span<const TaxonId> nearest_row,
                                                        std::span<const double> called_shares, const Bin& bin) const {
    const TaxonId deepest = deepest_call(bin.calls, {0, labels_.lineage_depth});
    const std::size_t end = species_ ? *species_ + 1 : labels_.lineage_depth;
    std::size_t column = deepest == kNone ? 0 : labels_.taxa[deepest].column + 1;
    if (column >= end || is_of_nearest_species(bin)) return std::nullopt;
    // Nothing shows it to be new at a rank that its nearest reference lacks.
    const bool is_kin = !nearest_row.empty() && descends_from(labels_, deepest_call(nearest_row, {0, end}), deepest);
    while (is_kin && column + 1 < end && nearest_row[column] == kNone) ++column;
    // Contigs that are sure of different taxa show a mixture, and nothing new.
    const bool is_mixed = called_shares[column] > 0.5 && (column != species_ || bin.identity >= kLeastSpeciesIdentity);
    return is_mixed ? std::nullopt : std::optional(column);
  }

  const labels::Labels& labels_;
  store::HitReferences references_;
  std::optional<std::size_t> species_;
  bool has_alignments_;
};

}  // namespace

std::vector<Bin> call_bins(const store::ResultReader& result, double min_confidence) {
  const std::size_t width = result.shape().label_columns;
  const std::size_t k = result.shape().k;
  std::vector<Bin> bins(result.query_files().size());
  std::vector<BinTally> tallies(bins.size());
  result.for_each({.ids = false, .alignments = true}, [&](calls::Rows& rows) {
    rows.withhold_below(min_confidence);
    for (std::size_t query = 0; query < rows.size(); ++query) {
      BinTally& tally = tallies[rows.files[query]];
      ++bins[rows.files[query]].contigs;
      bins[rows.files[query]].bases += rows.length(query);
      for (const TaxonId taxon : std::span(rows.calls).subspan(query * width, width)) {
        if (taxon != kNone) tally.called_bases[taxon] += rows.length(query);
      }
      for (std::size_t hit = query * k; hit < (query + 1) * k; ++hit) {
        const calls::HitAlignment alignment = rows.alignment(hit);
        if (alignment.bases == 0 || rows.hit_references[hit] < 0) continue;
        BinTally::Aligned& aligned = tally.by_reference[rows.hit_references[hit]];
        aligned.bases += alignment.bases;
        aligned.differences += alignment.substitutions + alignment.gaps;
      }
    }
  });

  const BinCaller caller(result);
  for (std::size_t file = 0; file < bins.size(); ++file) caller.call(tallies[file], bins[file]);

  result.for_each({.hits = false}, [&](calls::Rows& rows) {
    rows.withhold_below(min_confidence);
    for (std::size_t query = 0; query < rows.size(); ++query) {
      Bin& bin = bins[rows.files[query]];
      const auto agree = [](TaxonId own, TaxonId whole) { return own == kNone || whole == kNone || own == whole; };
      if (std::ranges::equal(std::span(rows.calls).subspan(query * width, width), bin.calls, agree)) continue;
      bin.disagreeing.push_back(rows.ids[query]);
      bin.disagreeing_bases += rows.length(query);
    }
  });
  return bins;
}

}  // namespace ncdseq::analysis
