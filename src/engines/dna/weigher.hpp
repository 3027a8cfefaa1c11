#pragma once

#include "engines/dna/context_coder.hpp"
#include "engines/dna/index/index.hpp"
#include "ncdseq/calls/batch.hpp"

namespace ncdseq::engines::dna {

/// Turns the matches from all shards into distances. A distance is the normalized relative compression: a query's code
/// length given a reference, over two bits for each known base. A reference has its clade's context model.
class Weigher {
 public:
  /// The index must outlive it.
  Weigher(const Index& index, std::size_t window_bases);

  /// As `Scorer::weigh`.
  std::size_t weigh(calls::Batch& batch, std::size_t first_query, const calls::EvidenceSpec& evidence_spec);

 private:
  struct Query {
    std::size_t number;
    std::uint32_t piece;
    calls::PieceText text;
    std::span<const calls::Match> matches;
    std::optional<std::size_t> context_row;  ///< None if a near copy explains it in every view.
  };

  void sort_matches(const calls::Batch& batch);
  [[nodiscard]] bool sees(const Query& query, std::size_t view, std::uint32_t reference) const {
    return evidence_spec_->sees(query.text, view, reference, index_.references()[reference].segment);
  }
  [[nodiscard]] bool needs_every_reference() const { return evidence_spec_->means || evidence_spec_->every_reference; }
  [[nodiscard]] bool is_explained(const Query& query, std::size_t view) const;
  /// Fills `queries_`, and returns the query after them.
  std::size_t take_block(const calls::Batch& batch, std::size_t first_query);
  void code_contexts(calls::Batch& batch);
  /// Returns where the clades' distances are, with those that the view hides made infinite.
  Range visible_clades(const Query& query, std::size_t view, std::vector<float>& distances) const;
  [[nodiscard]] float context_distance(std::span<const float> clades, std::uint32_t reference) const;
  void weigh_nearest(const Query& query, std::size_t view, calls::Batch& batch);
  void weigh_every_reference(const Query& query, std::size_t view, calls::Batch& batch);
  void offer(const Query& query, std::size_t view, std::uint32_t reference, float distance, bool reversed,
             calls::Evidence& evidence) const;

  const Index& index_;
  const calls::Clades& clades_;
  std::size_t window_bases_;
  ContextCoder context_coder_;
  const calls::EvidenceSpec* evidence_spec_ = nullptr;  // While `weigh` runs.
  std::vector<calls::Match> matches_;                   // Of the whole batch, by piece.
  std::vector<std::uint32_t> match_starts_;
  std::vector<Query> queries_;
  std::size_t context_rows_ = 0;
  std::vector<float> host_costs_;
};

}  // namespace ncdseq::engines::dna
