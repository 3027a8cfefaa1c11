#pragma once

#include "engines/dna/index/outline.hpp"
#include "ncdseq/engines/indexer.hpp"

namespace ncdseq::engines::dna {

/// Under the database's own settings.
Blueprint blueprint_of(const store::Database& database, const ReferenceMap& references);

/// Of the index of so many bases, at most, as a rule.
std::uint64_t usual_index_bytes(ReferenceKind kind, std::uint64_t bases);

/// What a survey takes for each base, on disk and twice over in memory.
std::uint64_t survey_bytes(ReferenceKind kind, std::uint64_t bases);

std::shared_ptr<Engine> open_dna_engine(std::shared_ptr<store::Database> database, const EngineOptions& options);

}  // namespace ncdseq::engines::dna
