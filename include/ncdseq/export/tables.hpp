#pragma once

// ncdseq's own tables: tab-separated, with a header.

#include "ncdseq/store/result.hpp"
#include "ncdseq/support/output.hpp"

namespace ncdseq::exports {

/// One row a query, in input order. A call with less confidence than `min_confidence` is an empty cell.
void write_calls(const store::ResultReader& result, double min_confidence, TextOutput& out);

/// One row for each query and neighbour.
void write_hits(const store::ResultReader& result, TextOutput& out);

/// One row a reference; for a reference that is a whole genome, one row for each of its records.
void write_manifest(const reference::Catalogue& catalogue, TextOutput& out);

/// What a file holds and how it was made, for people.
void write_info(const std::string& path, TextOutput& out);

}  // namespace ncdseq::exports
