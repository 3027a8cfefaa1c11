#include "analysis/aligned_reads.hpp"

#include "ncdseq/analysis/call_counts.hpp"

namespace ncdseq::analysis {

AlignedReads::AlignedReads(const Sample& sample)
    : sample_(sample),
      labels_(sample.result->catalogue().labels),
      species_column_(labels_.find_column("species")),
      genus_column_(labels_.find_column("genus")),
      known_(sample.result->hit_references()),
      reference_places_(sample.result->reference_count()) {}

std::uint32_t AlignedReads::place_of(std::uint64_t number) {
  std::uint32_t& place = reference_places_[number];
  if (place > 0) return place - 1;
  Reference& reference = references_.emplace_back(Reference{known_.describe(number), 0});
  const auto row = labels_.row(reference.label_row);
  const labels::TaxonId named = species_column_ ? row[*species_column_] : labels::kNone;
  reference.species = species_.size();
  if (named != labels::kNone) reference.species = species_places_.try_emplace(named, species_.size()).first->second;
  if (reference.species == species_.size()) {
    species_.push_back({named != labels::kNone ? labels_.taxa[named].name : reference.name,
                        deepest_call(row, {0, species_column_ ? *species_column_ + 1 : labels_.lineage_depth}),
                        genus_column_ ? row[*genus_column_] : labels::kNone});
  }
  place = references_.size();
  return place - 1;
}

void AlignedReads::gather_hits(const calls::Rows& rows, std::size_t query) {
  // A shorter copy may be a repeat or a domain. A contig may reach far beyond a gene or a virus.
  constexpr double kLeastAlignedShare = 0.45;
  constexpr double kBitsOfTie = 1;  // A substitution costs several.
  const std::size_t k = sample_.result->shape().k;
  const auto length = static_cast<double>(rows.length(query));
  const std::uint32_t longer_mate = std::max(rows.lengths[2 * query], rows.lengths[2 * query + 1]);
  hits_.clear();
  for (std::size_t hit = query * k; hit < (query + 1) * k; ++hit) {
    const calls::HitAlignment alignment = rows.alignment(hit);
    if (alignment.bases == 0 || rows.hit_references[hit] < 0) continue;
    const std::uint32_t place = place_of(rows.hit_references[hit]);
    const Reference& reference = references_[place];
    if (alignment.bases <
        kLeastAlignedShare * static_cast<double>(std::min<std::uint64_t>(longer_mate, reference.span)))
      continue;
    const std::uint64_t start = alignment.position - reference.first_base;
    const double bits_behind = 2 * length * (rows.hit_distances[hit] - rows.hit_distances[query * k]);
    hits_.push_back({reference.species,
                     place,
                     {start, start + alignment.bases},
                     alignment.divergence(),
                     bits_behind <= kBitsOfTie});
  }
}

void AlignedReads::for_each(const std::function<void(const Read&)>& visit) {
  sample_.result->for_each({.alignments = true}, [&](calls::Rows& rows) {
    rows.withhold_below(kDefaultMinConfidence);
    for (std::size_t query = 0; query < rows.size(); ++query) {
      const std::uint64_t copies = sample_.reads_of(rows.ids[query]);
      if (copies == 0) continue;
      gather_hits(rows, query);
      const auto calls = std::span(rows.calls).subspan(query * labels_.columns.size());
      visit({copies, !species_column_ || calls[*species_column_] != labels::kNone,
             genus_column_ ? calls[*genus_column_] : labels::kNone, hits_});
    }
  });
}

}  // namespace ncdseq::analysis
