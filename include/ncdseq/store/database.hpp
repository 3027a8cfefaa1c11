#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ncdseq/calls/confidence.hpp"
#include "ncdseq/database/assembly.hpp"
#include "ncdseq/database/method.hpp"
#include "ncdseq/store/provenance.hpp"

namespace ncdseq::store {

/// A database, but for its bases and index, which stay in the file where `layout` finds them.
struct Database {
  Provenance provenance;
  database::Method method = database::Method::kGzip;
  database::Catalogue catalogue;
  database::Layout layout;
  bool complete = false;
  FileStamp stamp{};  ///< From before it was read.
  /// Packed, under names that say what they are for. They only save time, so any may be missing.
  std::map<std::string, Bytes> calibrations{};
  /// What earlier releases kept instead: calls for probes, by label column.
  std::map<std::string, std::vector<std::vector<calls::Trial>>> trials{};
};

/// `is_checked_elsewhere` spares a database from before block sums its one check, which reads all of it.
Database open_database(const std::string& path, bool is_checked_elsewhere = false);

/// Writes all of a database but its index. With `keeps_sizes` that is a size for each reference, and those that
/// `earlier` has are filled in; otherwise it is a model in parts.
Database draft_database(const std::string& path, const Provenance& provenance, database::Method method,
                        bool keeps_sizes, const database::Assembly& assembly, const Database* earlier);

/// Adds to a draft its index, from sealed files: the parts of a model, or the sizes in order.
void complete_database(Database& draft, const std::vector<std::string>& index_paths);

/// Writes its `calibrations` to a complete database that has none.
void store_calibrations(const Database& database);

struct CatalogueSize {
  std::uint64_t records;
  std::uint64_t segments;
};
/// Of a database, without reading its catalogue.
CatalogueSize catalogue_size(const std::string& path);

}  // namespace ncdseq::store
