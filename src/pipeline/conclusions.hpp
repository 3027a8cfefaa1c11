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

/// The other products: by query, view, call and label column.
struct Guesses {
  std::vector<labels::TaxonId> calls;
  std::vector<calls::Features> features;
  NCDSEQ_FIELDS(calls, features)
};

}  // namespace ncdseq::pipeline
