#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ncdseq/database/catalogue.hpp"
#include "ncdseq/database/packed_references.hpp"
#include "ncdseq/labels/labeller.hpp"

namespace ncdseq::database {

/// Packed bases on disk: a scan, or the database that is being added to.
struct PackedFile {
  std::string path;
  std::uint64_t offset = 0;
  std::vector<OddRun> odd;
};

/// Bases of one record that lie in a `PackedFile`.
struct RecordSpan {
  std::uint32_t record = 0;
  std::uint32_t packed_file = 0;
  Range span;  ///< In the record.
  std::uint64_t first_base = 0;
  std::optional<std::uint64_t> first_reference;  ///< In the earlier database, which knows their sizes.

  [[nodiscard]] Range in_packed_file(Range part) const {
    return {first_base + (part.begin - span.begin), first_base + (part.end - span.begin)};
  }
};

/// The labelled records that references are drawn from, in an order that the order of the files does not change.
struct RecordPool {
  Catalogue catalogue;  ///< Without sampling or segments.
  std::vector<PackedFile> packed_files;
  std::vector<RecordSpan> spans;  ///< By record, then by position.
};

struct ScannedFile {
  SourceFile file;
  std::string scan_path;
};

struct EarlierDatabase {
  const Catalogue& catalogue;
  const Layout& layout;
};

struct PoolOptions {
  labels::LabelSources labels;
  bool skip_unlabelled = false;
};

/// Labels the scanned records, and refuses those without labels unless told to skip them.
RecordPool pool_records(const std::vector<ScannedFile>& files, const PoolOptions& options,
                        const EarlierDatabase* earlier);

/// Makes one reference of all of a genome's records that share their labels.
void join_genomes(RecordPool& pool);

}  // namespace ncdseq::database
