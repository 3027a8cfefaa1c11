#pragma once

// ncdseq's own tables: tab-separated, with a header.

#include "ncdseq/store/result.hpp"
#include "ncdseq/support/output.hpp"

namespace ncdseq::results {

/// One row a query, in input order. A call with less confidence than `min_confidence` is an empty cell.
void write_calls(const store::ResultReader& result, double min_confidence, TextOutput& out);

/// One row for each query and neighbour.
void write_hits(const store::ResultReader& result, TextOutput& out);

/// One row for each query file.
void write_bins(const store::ResultReader& result, double min_confidence, TextOutput& out);

/// One row a query. Refuses a result that has none.
void write_embeddings(const store::ResultReader& result, TextOutput& out);

/// A reference; for a reference that is a whole genome, one of its records.
struct ManifestRow {
  std::string reference;
  std::string_view file;
  std::string_view record;
  std::uint64_t start;
  std::uint64_t end;
  std::string_view class_name;
};

/// Goes on while `visit` returns true.
void for_each_manifest_row(const database::Catalogue& catalogue, const std::function<bool(const ManifestRow&)>& visit);
void write_manifest(const database::Catalogue& catalogue, TextOutput& out);

/// The name of a class that is not known is empty.
std::map<std::string_view, std::uint64_t> count_references_by_class(const database::Catalogue& catalogue);

/// What a file holds and how it was made, for people.
void write_info(const std::string& path, TextOutput& out);

}  // namespace ncdseq::results
