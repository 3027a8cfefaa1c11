#include <algorithm>

#include "distance/dna/context_model.hpp"
#include "ncdseq/distance/dna_model.hpp"

namespace ncdseq::distance::dna {

namespace {

/// What the query costs knowing only its own GC content, plus a margin. No reference charges more, so random sequence,
/// which suits none of them, does not go to the one that it suits least badly.
std::int32_t reference_free_cost(const Bases& query, std::int32_t coded_bases, bool discount_gc) {
  // The entropy falls short of two bits by about 2 / ln 2 times the square of the distance from half GC.
  constexpr auto kFullSaving = static_cast<std::int64_t>(2.885 * kUnitsPerBit);
  constexpr auto kDiscountedSaving = static_cast<std::int64_t>((1 - kGcDiscount) * kFullSaving);
  const std::int64_t distance = std::int64_t{gc_per_mille(query)} - 500;
  const std::int64_t saving =
      (discount_gc ? kDiscountedSaving : kFullSaving) * coded_bases * distance * distance / 1'000'000;
  // Nearly all real DNA finds a reference within this margin, and nearly no long random sequence does.
  const std::int32_t margin = 12 * kUnitsPerBit + coded_bases * kUnitsPerBit / 64;
  return kPlainBaseCost * coded_bases - static_cast<std::int32_t>(saving) + margin;
}

/// The cost of an even mixture of two models, roughly, at a read's temperature.
std::int32_t mixture_cost(std::int32_t first, std::int32_t second) {
  return std::min((first + second) / 2, std::min(first, second) + 2 * kUnitsPerBit);
}

void append_steps(const Bases& query, std::vector<FrameWords>& steps) {
  RollingWord<kWordBases> word;
  FrameWords step{};
  std::size_t frame = 0;
  for (const std::uint8_t base : query) {
    word.push(base);
    step[frame] = word.forward;
    step[3 + frame] = word.reverse;
    // A step that lacks one of its words is dropped whole, so that every frame codes the same number of bases.
    if (frame == 2 && word.known_bases >= kWordBases + 2) steps.push_back(step);
    frame = frame == 2 ? 0 : frame + 1;
  }
}

}  // namespace

void ContextCoder::code(const Part& part, std::span<const Strands> queries, std::span<std::int32_t> costs) {
  steps_.resize(std::max(steps_.size(), queries.size()));
  for (std::size_t query = 0; query < queries.size(); ++query) {
    steps_[query].clear();
    append_steps(queries[query][0], steps_[query]);
  }

  // All the queries pass over one tile while it is in the cache.
  const std::size_t references = part.lengths.size();
  std::array<std::int32_t, kRowBytes> tile_costs{};
  for (const ContextTile& tile : part.context_tiles) {
    for (std::size_t query = 0; query < queries.size(); ++query) {
      // Small tables stay in the cache without help.
      constexpr std::uint32_t kMinWordsToPrefetch = 4096;
      std::span<const FrameWords> next_steps;
      if (query + 1 < queries.size() && tile.words >= kMinWordsToPrefetch) next_steps = steps_[query + 1];
      cost_of_steps(tile, part.context_rows.data(), steps_[query], next_steps, tile_costs.data());
      for (std::size_t column = 0; column < tile.columns; ++column) {
        std::int32_t& cost = costs[query * references + tile.references[column]];
        cost = tile.acquired != 0 ? mixture_cost(cost, tile_costs[column]) : tile_costs[column];
      }
    }
  }

  for (std::size_t query = 0; query < queries.size(); ++query) {
    const Bases& bases = queries[query][0];
    const auto coded_bases = static_cast<std::int32_t>(3 * steps_[query].size());
    const std::int32_t uncoded_cost = kPlainBaseCost * (static_cast<std::int32_t>(bases.size()) - coded_bases);
    const std::int32_t ceiling = reference_free_cost(bases, coded_bases, part.holds_genomes());
    for (std::int32_t& cost : costs.subspan(query * references, references))
      cost = uncoded_cost + std::min(cost, ceiling);
  }
}

}  // namespace ncdseq::distance::dna
