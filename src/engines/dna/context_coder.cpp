#include "engines/dna/context_coder.hpp"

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

void ContextCoder::clear() {
  steps_.clear();
  runs_.clear();
  queries_.clear();
}

void ContextCoder::add(std::size_t query, std::string_view stretch) {
  encode_bases(stretch, bases_);
  const auto first_step = static_cast<std::uint32_t>(steps_.size());
  append_steps(bases_, steps_);
  const auto coded_bases = static_cast<std::int32_t>(3 * (steps_.size() - first_step));
  runs_.push_back({first_step, static_cast<std::uint32_t>(steps_.size()),
                   reference_free_cost(gc_per_mille(bases_), coded_bases, kind_ == ReferenceKind::kGenomes),
                   kPlainBaseCost * (static_cast<std::int32_t>(known_bases(bases_)) - coded_bases), nullptr});
  queries_.push_back(query);
}

void ContextCoder::code(const ContextModels& models, float* costs, std::size_t stride) {
  for (std::size_t run = 0; run < runs_.size(); ++run) runs_[run].costs = costs + queries_[run] * stride;
  steps_.resize(steps_.size() + kStepsAhead);
  // All the queries pass over one tile while it is in the cache.
  for (std::span<const ContextTile> rest = models.tiles; !rest.empty();) {
    const std::size_t count = rest.size() > 1 && rest[1].acquired != 0 ? 2 : 1;
    add_context_costs(rest.first(count), models.rows, steps_.data(), runs_);
    rest = rest.subspan(count);
  }
  steps_.resize(steps_.size() - kStepsAhead);
}

}  // namespace ncdseq::engines::dna
