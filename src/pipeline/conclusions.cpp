#include "pipeline/conclusions.hpp"

#include <cmath>

#include "ncdseq/support/deflate.hpp"

namespace ncdseq::pipeline {
namespace {

using Callers = std::span<const std::unique_ptr<calls::Caller>>;

calls::Rows rows_of(const calls::Batch& batch, const ChunkScorer& work, std::size_t call, calls::Caller& caller) {
  const auto append = [](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); };
  const calls::RowShape shape = caller.shape();
  const std::size_t lineage_depth = work.engine().catalogue().labels.lineage_depth;
  calls::Rows rows;
  for (std::size_t index = 0; index < batch.queries().size(); ++index) {
    const calls::Query& query = batch.queries()[index];
    const calls::Verdict& verdict = caller.call(batch, index, work.view_of(call), work.evidence_spec().cells);
    rows.add_query(query);
    rows.distances.push_back(verdict.distance);
    for (std::size_t place = 0; place < shape.k; ++place) {
      const calls::Hit hit = place < verdict.hits.size() ? verdict.hits[place] : calls::Hit{};
      rows.hit_references.push_back(hit.found() ? static_cast<std::int64_t>(hit.reference) : -1);
      rows.hit_distances.push_back(hit.found() ? hit.distance : NAN);
      rows.hit_reversed.push_back(hit.reversed);
    }
    append(rows.calls, verdict.calls);
    append(rows.top_shares, verdict.top_shares);
    append(rows.embeddings, verdict.embedding);
    append(rows.confidences, verdict.confidences);
    if (const auto query_class = class_of(work.engine(), query.evidence_lengths))
      work.job().calls[call].calibrations.at(*query_class).add_confidences(verdict, lineage_depth, rows.confidences);
    rows.confidences.resize(rows.calls.size(), NAN);
  }
  return rows;
}

Guesses guesses_of(const calls::Batch& batch, const ChunkScorer& work, Callers callers, bool with_features) {
  Guesses guesses;
  for (std::size_t query = 0; query < batch.queries().size(); ++query) {
    for (std::size_t view = 0; view < work.evidence_spec().views(); ++view) {
      for (const auto& caller : callers) {
        const calls::Verdict& verdict = caller->call(batch, query, view, work.evidence_spec().cells);
        // A call whose confidence is 0 by rule has nothing to teach.
        for (std::size_t column = 0; column < verdict.calls.size(); ++column)
          guesses.calls.push_back(with_features && verdict.most_confidences[column] == 0 ? labels::kNone
                                                                                         : verdict.calls[column]);
        if (with_features)
          guesses.features.insert(guesses.features.end(), verdict.features.begin(), verdict.features.end());
      }
    }
  }
  return guesses;
}

Bytes distances_of(const calls::Batch& batch, std::size_t references) {
  std::vector<double> rows(batch.queries().size() * references);
  for (std::size_t query = 0; query < batch.queries().size(); ++query) {
    for (const calls::Hit& hit : batch.evidence.heap(batch.pieces_of(query).begin, 0))
      rows[query * references + hit.reference] = hit.distance;
  }
  return Bytes(bytes_of<double>(rows));
}

}  // namespace

Bytes conclusion_of(const calls::Batch& batch, const ChunkScorer& work, Callers callers) {
  const Product product = work.job().product;
  if (product == Product::kDistances) return distances_of(batch, work.evidence_spec().k);
  if (product != Product::kRows)
    return pack(guesses_of(batch, work, callers, product == Product::kGuessesWithFeatures));
  Bytes conclusion;
  for (std::size_t call = 0; call < callers.size(); ++call) {
    const Bytes rows = pack(rows_of(batch, work, call, *callers[call]));
    conclusion += pack(rows.size(), deflated(rows));
  }
  return conclusion;
}

calls::Rows rows_in(std::string_view conclusion, std::size_t call) {
  std::size_t size = 0;
  std::size_t packed_size = 0;
  for (std::size_t passed = 0; passed <= call; ++passed)
    conclusion = unpack(conclusion.substr(packed_size), size, packed_size);
  return unpacked<calls::Rows>(inflated(conclusion.substr(0, packed_size), size));
}

}  // namespace ncdseq::pipeline
