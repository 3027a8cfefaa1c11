#include "analysis/species_evidence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ncdseq::analysis {

std::size_t Divergences::step_of(double divergence) { return std::lrint(std::min(divergence, 1.0) / kStep); }

void Divergences::add(double divergence, std::uint64_t reads) {
  const std::size_t step = step_of(divergence);
  if (step >= by_step_.size()) by_step_.resize(step + 1);
  by_step_[step] += reads;
  reads_ += reads;
}

std::uint64_t Divergences::reads_within(double divergence) const {
  return std::reduce(by_step_.begin(), by_step_.begin() + std::min(step_of(divergence) + 1, by_step_.size()));
}

double Divergences::median(double most) const {
  const std::uint64_t all = reads_within(most);
  std::uint64_t passed = 0;
  for (std::size_t step = 0; step < by_step_.size() && all > 0; ++step) {
    passed += by_step_[step];
    if (2 * passed >= all) return static_cast<double>(step) * kStep;
  }
  return NAN;
}

double Divergences::mean(double most) const {
  double steps = 0;
  for (std::size_t step = 0; step < std::min(step_of(most) + 1, by_step_.size()); ++step)
    steps += static_cast<double>(step * by_step_[step]);
  return steps * kStep / static_cast<double>(reads_within(most));
}

const std::pair<const std::uint32_t, SpeciesEvidence::OnReference>& SpeciesEvidence::best_reference() const {
  return *std::ranges::max_element(references, {}, [](const auto& each) { return each.second.matching_bases; });
}

std::vector<SpeciesEvidence> gather_evidence(AlignedReads& reads) {
  using Hit = AlignedReads::Hit;
  std::vector<SpeciesEvidence> all;
  reads.for_each([&](const AlignedReads::Read& read) {
    if (read.hits.empty() || !read.hits[0].is_nearest) return;
    const Hit& first = read.hits[0];
    if (std::ranges::any_of(read.hits, [&](const Hit& hit) { return hit.is_nearest && hit.species != first.species; }))
      return;
    all.resize(reads.species().size());
    SpeciesEvidence& evidence = all[first.species];
    evidence.divergences.add(first.divergence, read.copies);
    if (read.is_sure_of_species) evidence.sure_reads += read.copies;
    for (const Hit& hit : read.hits) {
      if (hit.species != first.species) {
        if (&*std::ranges::find(read.hits, hit.species, &Hit::species) == &hit)
          evidence.shared[hit.species] += read.copies;
        continue;
      }
      const std::uint64_t span = reads.references()[hit.reference].span;
      SpeciesEvidence::OnReference& on = evidence.references[hit.reference];
      on.all.add(hit.bases, span);
      if (hit.divergence <= SpeciesEvidence::kCloseDivergence) on.close.add(hit.bases, span);
      on.matching_bases += read.copies * std::lrint(static_cast<double>(hit.bases.size()) * (1 - hit.divergence));
    }
  });
  all.resize(reads.species().size());
  return all;
}

}  // namespace ncdseq::analysis
