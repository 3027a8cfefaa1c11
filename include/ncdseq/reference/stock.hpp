#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ncdseq/labels/labeller.hpp"
#include "ncdseq/reference/catalogue.hpp"
#include "ncdseq/reference/packed_references.hpp"

namespace ncdseq::reference {

/// Packed bases on disk: a scan, or the database that is being added to.
struct Shelf {
  std::string path;
  std::uint64_t offset = 0;
  std::vector<OddRun> odd;
};

/// Bases of one record that lie on a shelf.
struct Supply {
  std::uint32_t record = 0;
  std::uint32_t shelf = 0;
  Range span;  ///< In the record.
  std::uint64_t first_base = 0;
  std::optional<std::uint64_t> first_reference;  ///< In the earlier database, which knows their sizes.

  [[nodiscard]] Range on_shelf(Range part) const {
    return {first_base + (part.begin - span.begin), first_base + (part.end - span.begin)};
  }
};

/// The labelled records that references are drawn from, in an order that the order of the files does not change.
struct Stock {
  Catalogue catalogue;  ///< Without sampling or segments.
  std::vector<Shelf> shelves;
  std::vector<Supply> supplies;  ///< By record, then by position.
};

struct ScannedFile {
  SourceFile file;
  std::string scan_path;
};

struct EarlierDatabase {
  const Catalogue& catalogue;
  const Layout& layout;
};

struct StockOptions {
  labels::LabelSources labels;
  bool skip_unlabelled = false;
};

/// Labels the scanned records, and refuses those without labels unless told to skip them.
Stock take_stock(const std::vector<ScannedFile>& files, const StockOptions& options, const EarlierDatabase* earlier);

/// Makes one reference of all of a genome's records that share their labels.
void join_genomes(Stock& stock);

}  // namespace ncdseq::reference
