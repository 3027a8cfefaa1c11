#pragma once

#include "ncdseq/engines/indexer.hpp"

namespace ncdseq::engines {

std::unique_ptr<Indexer> ncd_indexer(database::Method method);
std::unique_ptr<Indexer> dna_indexer();

}  // namespace ncdseq::engines
