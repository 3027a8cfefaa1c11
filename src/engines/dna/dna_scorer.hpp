#pragma once

#include "ncdseq/engines/dna/dna_model.hpp"
#include "ncdseq/engines/engine.hpp"

namespace ncdseq::engines {

/// The normalized relative compression: a query's code length given a reference, over two bits for each known base.
/// Mates add their bits.
class DnaScorer final : public Scorer {
 public:
  /// Ways to save memory, as bits of a thrift.
  static constexpr std::size_t kSmallWindows = 1;
  static constexpr std::size_t kOnePartAtATime = 2;

  DnaScorer(const database::PackedReferences& references, dna::ReferenceKind kind, bool both_strands,
            std::size_t thrift)
      : references_(references),
        kind_(kind),
        both_strands_(both_strands),
        releases_parts_((thrift & kOnePartAtATime) != 0),
        coder_(window_bases(thrift)) {}

  void score(std::span<const calls::PieceText> pieces, Range references, const calls::EvidenceSpec& evidence_spec,
             calls::Evidence& evidence) override;

  static std::size_t window_bases(std::size_t thrift) {
    return (thrift & kSmallWindows) != 0 ? engines::dna::kSmallWindowBases : engines::dna::kWindowBases;
  }

 private:
  void take(std::span<const calls::PieceText> pieces);
  void load(const database::ModelPart& part);
  void score_hosts(Range pieces, calls::Evidence& evidence);
  /// `references` are among the loaded ones, which start at `first_loaded`.
  void score_group(Range pieces, Range references, std::size_t first_loaded);

  const database::PackedReferences& references_;
  dna::ReferenceKind kind_;
  bool both_strands_;
  bool releases_parts_;
  engines::dna::Coder coder_;
  const database::ModelPart* part_ = nullptr;
  std::vector<double> known_bases_;  // Of each piece taken.
  std::vector<std::int64_t> code_lengths_;
  calls::Scores scores_;
};

}  // namespace ncdseq::engines
