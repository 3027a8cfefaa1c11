#include <algorithm>

#include "engines/dna/context_model.hpp"
#include "ncdseq/engines/dna/dna_model.hpp"

namespace ncdseq::engines::dna {

namespace {

/// What the query costs knowing only its own GC content, plus a margin. No reference charges more, so random sequence,
/// which suits none of them, does not go to the one that it suits least badly.
std::int32_t reference_free_cost(std::uint32_t gc_per_mille, std::int32_t coded_bases, bool discount_gc) {
  // The entropy falls short of two bits by about 2 / ln 2 times the square of the distance from half GC.
  constexpr auto kFullSaving = static_cast<std::int64_t>(2.885 * kUnitsPerBit);
  constexpr auto kDiscountedSaving = static_cast<std::int64_t>((1 - kGcDiscount) * kFullSaving);
  const std::int64_t distance = std::int64_t{gc_per_mille} - 500;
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

void ContextCoder::prepare(std::span<const Strands> queries) {
  compositions_.clear();
  steps_.clear();
  step_starts_.assign(1, 0);
  for (const auto& [bases, reverse] : queries) {
    compositions_.push_back({static_cast<std::int32_t>(known_bases(bases)), gc_per_mille(bases)});
    append_steps(bases, steps_);
    step_starts_.push_back(steps_.size());
  }
  steps_.resize(steps_.size() + kStepsAhead);
}

void ContextCoder::code(const Part& part, Range queries, std::span<std::int32_t> costs) {
  // All the queries pass over one tile while it is in the cache. They go a few at a time, to be transposed there too.
  std::array<TileCosts, 64> tile_costs;
  for (const ContextTile& tile : part.context_tiles) {
    for (std::size_t first = 0; first < queries.size(); first += tile_costs.size()) {
      const std::size_t count = std::min<std::size_t>(tile_costs.size(), queries.size() - first);
      cost_of_steps(tile, part.context_rows.data(), steps_.data(),
                    std::span(step_starts_).subspan(queries.begin + first, count + 1), tile_costs.data());
      for (std::size_t column = 0; column < tile.columns; ++column) {
        std::int32_t* const row = &costs[tile.references[column] * queries.size() + first];
        const std::size_t slot = slot_of(column);
        const bool acquired = tile.acquired != 0;
        for (std::size_t i = 0; i < count; ++i)
          row[i] = acquired ? mixture_cost(row[i], tile_costs[i][slot]) : tile_costs[i][slot];
      }
    }
  }

  uncoded_costs_.clear();
  ceilings_.clear();
  for (std::size_t query = queries.begin; query < queries.end; ++query) {
    const auto coded_bases = static_cast<std::int32_t>(3 * (step_starts_[query + 1] - step_starts_[query]));
    uncoded_costs_.push_back(kPlainBaseCost * (compositions_[query].known_bases - coded_bases));
    ceilings_.push_back(reference_free_cost(compositions_[query].gc_per_mille, coded_bases, part.holds_genomes()));
  }
  for (std::size_t reference = 0; reference < part.lengths.size(); ++reference) {
    std::int32_t* const row = &costs[reference * queries.size()];
    for (std::size_t i = 0; i < ceilings_.size(); ++i) row[i] = uncoded_costs_[i] + std::min(row[i], ceilings_[i]);
  }
}

}  // namespace ncdseq::engines::dna
