// What a chunk's owner makes of its evidence, and how that is read again.
#pragma once

#include "ncdseq/calls/rows.hpp"
#include "pipeline/chunk_scorer.hpp"

namespace ncdseq::pipeline {

/// As the job's `Product` says. `Product::kDistances` is a row of doubles for each query.
Bytes conclusion_of(calls::Batch& batch, const ChunkScorer& work, engines::Scorer& scorer,
                    std::span<const std::unique_ptr<calls::Caller>> callers);

/// `Product::kRows` holds compressed rows for each of the job's calls.
calls::Rows rows_in(std::string_view conclusion, std::size_t call);

/// `Product::kGuesses`: by query, view, call and label column.
struct Guesses {
  std::vector<labels::TaxonId> calls;
  NCDSEQ_FIELDS(calls)
};

/// `Product::kExaminedCalls`: those of a chunk's probes that may teach something.
struct ExaminedCalls {
  struct Call {
    std::uint32_t query;
    std::uint32_t view;
    std::uint32_t policy;  ///< Among the job's calls.
    labels::TaxonId taxon;
    calls::Features features;
  };
  std::uint64_t queries = 0;
  std::vector<Call> calls;
  NCDSEQ_FIELDS(queries, calls)
};

}  // namespace ncdseq::pipeline
