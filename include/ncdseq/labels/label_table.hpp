#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ncdseq/labels/lineage_log.hpp"
#include "ncdseq/labels/table.hpp"
#include "ncdseq/labels/taxonomy.hpp"

namespace ncdseq::labels {

inline constexpr std::size_t kMaxLabelBytes = 4096;

/// Streams a label or truth table: a plain one, a seqid2taxid map, GTDB or QIIME lineages, or NCBI's or GTDB's own.
class LabelTable {
 public:
  /// `taxonomy` may be null, and must outlive the table.
  LabelTable(const sequence::Source& source, const Taxonomy* taxonomy);

  /// Moves to the next row, or returns false at the end.
  bool next() { return table_.next(cells_); }

  /// The record, file or assembly that the row names.
  [[nodiscard]] const std::string& key() const { return cells_[key_column_]; }
  /// Empty without a genome column.
  [[nodiscard]] std::string genome() const;
  /// The row's labels, or nothing if its taxid is not in the taxonomy.
  [[nodiscard]] std::optional<Annotation> annotation();
  /// The row's cells after the key; rows that agree in them have the same labels.
  [[nodiscard]] std::string content() const;

  /// Says what was inferred or left out in the lineage strings of the annotations so far.
  void report_lineages() const;

  /// The label columns that the header names. Lineage strings and taxids may add ranks.
  [[nodiscard]] std::vector<std::string> columns() const;
  [[nodiscard]] std::string place() const { return table_.place(); }

  /// The header's first cell, if no column has a usual name. If it names a record too, the header is missing.
  [[nodiscard]] const std::string& header_key() const { return header_key_; }
  [[noreturn]] void refuse_missing_header() const;

 private:
  void read_header();
  bool read_gtdb_header();
  Annotation read_lineage(const std::string& cell);
  /// The cell, once it is known to be fit for a label.
  [[nodiscard]] const std::string& text(const std::string& cell) const;

  TableReader table_;
  const Taxonomy* taxonomy_;
  std::vector<std::string> cells_;
  std::size_t key_column_ = 0;
  std::string header_key_;
  std::string lineage_name_ = "lineage";
  std::vector<std::pair<std::size_t, std::string>> label_columns_;
  std::optional<std::size_t> genome_column_;
  std::optional<std::size_t> taxid_column_;
  std::optional<std::size_t> lineage_column_;
  LineageLog lineage_log_;
  Examples unread_lineages_;
};

}  // namespace ncdseq::labels
