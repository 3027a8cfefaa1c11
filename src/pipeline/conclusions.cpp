#include "pipeline/conclusions.hpp"

#include <cmath>

#include "ncdseq/support/deflate.hpp"

namespace ncdseq::pipeline {
namespace {

using Callers = std::span<const std::unique_ptr<calls::Caller>>;

/// Calls `visit(query)` for each query, once the scorer has weighed it.
template <class Visit>
void for_each_weighed(calls::Batch& batch, const ChunkScorer& work, engines::Scorer& scorer, Visit visit) {
  for (std::size_t query = 0; query < batch.queries().size();) {
    for (const std::size_t end = scorer.weigh(batch, query, work.evidence_spec()); query < end; ++query) visit(query);
  }
}

void add_row(const calls::Query& query, const calls::Verdict& verdict, const ChunkScorer& work, std::size_t call,
             const calls::RowShape& shape, calls::Rows& rows) {
  const auto append = [](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); };
  rows.add_query(query);
  rows.distances.push_back(verdict.distance);
  for (std::size_t place = 0; place < shape.k; ++place) {
    const calls::Hit hit = place < verdict.hits.size() ? verdict.hits[place] : calls::Hit{};
    rows.hit_references.push_back(hit.found() ? static_cast<std::int64_t>(hit.reference) : -1);
    rows.hit_distances.push_back(hit.found() ? hit.distance : NAN);
    rows.hit_reversed.push_back(hit.reversed);
    if (shape.has_alignments) rows.add_alignment(hit.found() ? verdict.alignments[place] : calls::HitAlignment{});
  }
  append(rows.calls, verdict.calls);
  append(rows.top_shares, verdict.top_shares);
  append(rows.embeddings, verdict.embedding);
  append(rows.confidences, verdict.confidences);
  if (const auto query_class = class_of(work.engine(), query.evidence_lengths)) {
    work.job()
        .calls[call]
        .calibrations.at(*query_class)
        .add_confidences(verdict, work.engine().catalogue().labels.lineage_depth, rows.confidences);
  }
  rows.confidences.resize(rows.calls.size(), NAN);
}

Bytes rows_of(calls::Batch& batch, const ChunkScorer& work, engines::Scorer& scorer, Callers callers) {
  std::vector<calls::Rows> rows(callers.size());
  std::vector<calls::RowShape> shapes;
  for (const auto& caller : callers) shapes.push_back(caller->shape());
  for_each_weighed(batch, work, scorer, [&](std::size_t query) {
    for (std::size_t call = 0; call < callers.size(); ++call) {
      const calls::Verdict& verdict = callers[call]->call(batch, query, work.view_of(call), work.evidence_spec().cells);
      add_row(batch.queries()[query], verdict, work, call, shapes[call], rows[call]);
    }
  });
  Bytes conclusion;
  for (calls::Rows& each : rows) {
    const Bytes packed = pack(std::exchange(each, {}));
    conclusion += pack(packed.size(), deflated(packed));
  }
  return conclusion;
}

/// Calls `visit(query, view, call, verdict)`.
template <class Visit>
void for_each_verdict(calls::Batch& batch, const ChunkScorer& work, engines::Scorer& scorer, Callers callers,
                      Visit visit) {
  for_each_weighed(batch, work, scorer, [&](std::size_t query) {
    for (std::uint32_t view = 0; view < work.evidence_spec().views(); ++view) {
      for (std::uint32_t call = 0; call < callers.size(); ++call)
        visit(query, view, call, callers[call]->call(batch, query, view, work.evidence_spec().cells));
    }
  });
}

Guesses guesses_of(calls::Batch& batch, const ChunkScorer& work, engines::Scorer& scorer, Callers callers) {
  Guesses guesses;
  for_each_verdict(batch, work, scorer, callers,
                   [&](auto /*query*/, auto /*view*/, auto /*call*/, const calls::Verdict& verdict) {
                     guesses.calls.append_range(verdict.calls);
                   });
  return guesses;
}

ExaminedCalls examined_calls_of(calls::Batch& batch, const ChunkScorer& work, engines::Scorer& scorer,
                                Callers callers) {
  const Thinning thinning = work.job().thinning;
  const std::size_t lineage_depth = work.engine().catalogue().labels.lineage_depth;
  ExaminedCalls examined{batch.queries().size(), {}};
  const auto examine = [&](std::uint32_t query, std::uint32_t view, std::uint32_t call, const calls::Verdict& verdict) {
    for (std::size_t column = 0; column < verdict.calls.size(); ++column) {
      // A call whose confidence is 0 by rule has nothing to teach.
      if (verdict.calls[column] == labels::kNone || verdict.most_confidences[column] == 0) continue;
      const std::uint64_t turn = hash_pair(batch.tie_seed(query), column) + view % thinning.views;
      if (column < lineage_depth || turn % thinning.stride == 0)
        examined.calls.push_back({query, view, call, verdict.calls[column], verdict.features[column]});
    }
  };
  for_each_verdict(batch, work, scorer, callers, examine);
  return examined;
}

Bytes distances_of(calls::Batch& batch, const ChunkScorer& work, engines::Scorer& scorer) {
  const std::size_t references = work.evidence_spec().k;
  std::vector<double> rows(batch.queries().size() * references);
  for_each_weighed(batch, work, scorer, [&](std::size_t query) {
    for (const calls::Hit& hit : batch.evidence.heap(batch.pieces_of(query).begin, 0))
      rows[query * references + hit.reference] = hit.distance;
  });
  return Bytes(bytes_of<double>(rows));
}

}  // namespace

Bytes conclusion_of(calls::Batch& batch, const ChunkScorer& work, engines::Scorer& scorer, Callers callers) {
  const Product product = work.job().product;
  if (product == Product::kDistances) return distances_of(batch, work, scorer);
  if (product == Product::kRows) return rows_of(batch, work, scorer, callers);
  if (product == Product::kGuesses) return pack(guesses_of(batch, work, scorer, callers));
  return pack(examined_calls_of(batch, work, scorer, callers));
}

calls::Rows rows_in(std::string_view conclusion, std::size_t call) {
  std::size_t size = 0;
  std::size_t packed_size = 0;
  for (std::size_t passed = 0; passed <= call; ++passed)
    conclusion = unpack(conclusion.substr(packed_size), size, packed_size);
  const std::optional<Bytes> rows = inflated(conclusion.substr(0, packed_size), size);
  if (!rows) throw std::runtime_error("a block of results was damaged in the checkpoint: run the same command again");
  return unpacked<calls::Rows>(*rows);
}

}  // namespace ncdseq::pipeline
