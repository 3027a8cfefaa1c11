#pragma once

#include "engines/dna/index/outline.hpp"
#include "ncdseq/engines/indexer.hpp"

namespace ncdseq::engines::dna {

/// Under the database's own settings.
Blueprint blueprint_of(const store::Database& database, const ReferenceMap& references);

std::shared_ptr<Engine> open_dna_engine(std::shared_ptr<store::Database> database, const EngineOptions& options);

}  // namespace ncdseq::engines::dna
