#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ncdseq/calls/batch.hpp"
#include "ncdseq/calls/hit_alignment.hpp"
#include "ncdseq/labels/labels.hpp"
#include "ncdseq/support/bytes.hpp"
#include "ncdseq/support/range.hpp"

namespace ncdseq::calls {

/// The values that each query has in `Rows`.
struct RowShape {
  std::size_t k = 1;
  std::size_t label_columns = 0;
  std::vector<labels::TaxonId> top_classes{};  ///< Those of `Rows::top_shares`.
  std::size_t embedding_width = 0;
  bool has_alignments = false;
  NCDSEQ_FIELDS(k, label_columns, top_classes, embedding_width, has_alignments)
};

/// The results of consecutive queries, column by column.
struct Rows {
  std::vector<std::string> ids;
  std::vector<std::uint32_t> lengths;  ///< Two a query: its own or its first mate's, and its second mate's or 0.
  std::vector<std::uint32_t> files;
  std::vector<double> distances;  ///< NaN for an empty query.

  // k a query, nearest first.
  std::vector<std::int64_t> hit_references;  ///< -1 where there are fewer.
  std::vector<double> hit_distances;
  std::vector<std::uint8_t> hit_reversed;
  // The fields of `HitAlignment`, where the engine aligns.
  std::vector<std::int64_t> hit_positions;
  std::vector<std::uint32_t> hit_bases;
  std::vector<std::uint32_t> hit_substitutions;
  std::vector<std::uint32_t> hit_gaps;

  // One for each query and label column.
  std::vector<labels::TaxonId> calls;  ///< The best guess, however weak.
  std::vector<float> confidences;      ///< NaN without a call, or where the references have no labels.

  /// For each query and top class of the result, the share of the evidence. Only `posterior` gives them.
  std::vector<float> top_shares;

  /// For each query, the mean of its windows' embeddings; NaN if it has none. Only a neural model gives them.
  std::vector<float> embeddings;

  NCDSEQ_FIELDS(ids, lengths, files, distances, hit_references, hit_distances, hit_reversed, hit_positions, hit_bases,
                hit_substitutions, hit_gaps, calls, confidences, top_shares, embeddings)

  /// Starts a row with the query's id, lengths and file.
  void add_query(const Query& query) {
    ids.push_back(query.id);
    lengths.insert(lengths.end(), query.read_lengths.begin(), query.read_lengths.end());
    files.push_back(query.file);
  }

  void add_alignment(const HitAlignment& alignment) {
    hit_positions.push_back(alignment.position);
    hit_bases.push_back(alignment.bases);
    hit_substitutions.push_back(alignment.substitutions);
    hit_gaps.push_back(alignment.gaps);
  }
  [[nodiscard]] HitAlignment alignment(std::size_t hit) const {
    if (hit_positions.empty()) return {};
    return {hit_positions[hit], hit_bases[hit], hit_substitutions[hit], hit_gaps[hit]};
  }

  /// Appends some of the rows of `other`.
  void append(const Rows& other, Range rows);
  [[nodiscard]] std::size_t size() const { return files.size(); }
  [[nodiscard]] std::uint64_t length(std::size_t query) const {
    return std::uint64_t{lengths[2 * query]} + lengths[2 * query + 1];
  }
  /// Clears the calls with less confidence. Confidence never rises down a lineage, so what stays is consistent.
  void withhold_below(double min_confidence) {
    for (std::size_t i = 0; i < calls.size(); ++i) {
      if (confidences[i] < static_cast<float>(min_confidence)) calls[i] = labels::kNone;
    }
  }
};

}  // namespace ncdseq::calls
