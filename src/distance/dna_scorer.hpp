#pragma once

#include "ncdseq/distance/dna_model.hpp"
#include "ncdseq/distance/tile_scorer.hpp"

namespace ncdseq::distance {

/// The normalized relative compression: a query's code length given a reference, over two bits a base.
/// Mates, joined by a space, add their bits.
class DnaScorer final : public TileScorer {
 public:
  DnaScorer(const reference::PackedReferences& references, const Scoring& scoring)
      : references_(references), scoring_(scoring) {}

  [[nodiscard]] std::size_t width() const override;
  void prepare(std::span<QueryText> /*queries*/) override {}
  void load(Range references) override;
  void score(std::span<const QueryText> queries, Scores& scores) override;

 private:
  const reference::PackedReferences& references_;
  Scoring scoring_;
  dna::Scorer coder_;
  Range loaded_;
  std::vector<std::string_view> mates_;
  std::vector<std::int64_t> code_lengths_;
  std::vector<std::uint8_t> reversed_;
};

std::vector<Range> dna_parts(const reference::PackedReferences& references);
Bytes train_dna_part(const reference::PackedReferences& references, Range part, std::size_t threads);

}  // namespace ncdseq::distance
