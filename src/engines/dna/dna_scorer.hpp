#pragma once

#include "engines/dna/copy_search.hpp"
#include "engines/dna/weigher.hpp"
#include "ncdseq/engines/engine.hpp"

namespace ncdseq::engines::dna {

/// The grid's columns are each shard's near round, and then each shard's distant one. They give only matches. The
/// context models come last, once for a query, where it is concluded.
class DnaScorer final : public Scorer {
 public:
  /// The index must outlive it.
  DnaScorer(const Index& index, const SearchOptions& options)
      : shards_(index.outline().shards.size()), search_(index, options), weigher_(index, options.window_bases) {}

  void score(std::span<const calls::PieceText> pieces, Range columns, const calls::EvidenceSpec& evidence_spec,
             calls::Evidence& evidence) override;
  std::size_t weigh(calls::Batch& batch, std::size_t first_query, const calls::EvidenceSpec& evidence_spec) override {
    return weigher_.weigh(batch, first_query, evidence_spec);
  }

 private:
  std::uint64_t shards_;
  CopySearch search_;
  Weigher weigher_;
};

}  // namespace ncdseq::engines::dna
