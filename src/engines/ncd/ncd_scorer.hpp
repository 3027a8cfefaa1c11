#pragma once

#include "ncdseq/engines/engine.hpp"
#include "ncdseq/engines/ncd/compressor.hpp"

namespace ncdseq::engines {

std::unique_ptr<engines::Compressor> make_compressor(database::Method method);

/// Where the longest run of `references` that `fits` ends. It has one at least, and leaves no sliver.
std::uint64_t longest_fitting_end(Range references, std::uint64_t most, const std::function<bool(Range)>& fits);

/// NCD(x, y) = (C(xy) - min(C(x), C(y))) / max(C(x), C(y)), from any compressor's sizes.
class NcdScorer final : public Scorer {
 public:
  NcdScorer(database::Method method, const database::PackedReferences& references, const EngineOptions& options)
      : compressor_(make_compressor(method)),
        references_(references),
        strands_(options.both_strands ? 2 : 1),
        keeps_forward_(options.wants_forward_too) {}

  void score(std::span<const calls::PieceText> pieces, Range references, const calls::EvidenceSpec& evidence_spec,
             calls::Evidence& evidence) override;

  /// How many pieces fill the compressor's lanes.
  [[nodiscard]] std::size_t width() const { return std::max<std::size_t>(1, compressor_->lanes() / strands_); }
  /// For one group of pieces against these references, without what is prepared once for a tile.
  double time(std::span<const calls::PieceText> pieces, Range references);

 private:
  /// The pieces that the compressor takes at once. Equal neighbours share a text.
  struct Group {
    Range pieces;
    std::vector<std::uint32_t> text_of_piece;
    std::vector<std::string> reversed;
    std::vector<std::string_view> texts;  ///< The forward strands, and the reverse ones after them.
  };

  [[nodiscard]] Group group_from(std::span<const calls::PieceText> pieces, std::size_t first) const;
  void take(const Group& group);
  void load(Range references);
  /// The group that was taken, against some of the loaded references. A distance over its piece's cutoff may come out
  /// as any other over it.
  void score_run(const Group& group, Range run, std::span<const double> cutoffs);
  void measure_texts(Range run, std::span<const double> cutoffs);

  std::unique_ptr<engines::Compressor> compressor_;
  const database::PackedReferences& references_;
  std::size_t strands_;
  bool keeps_forward_;
  Range loaded_;
  database::Texts reference_texts_;
  std::vector<double> reference_sizes_;
  std::vector<double> query_sizes_;
  std::vector<std::uint32_t> sizes_;
  calls::Scores scores_;
};

}  // namespace ncdseq::engines
