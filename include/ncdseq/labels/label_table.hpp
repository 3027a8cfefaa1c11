#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ncdseq/labels/lineage.hpp"
#include "ncdseq/labels/table.hpp"
#include "ncdseq/labels/taxonomy.hpp"

namespace ncdseq::labels {

/// Streams a label or truth table: a plain one, a seqid2taxid map, GTDB or QIIME lineages, or assembly_summary.txt.
class LabelTable {
 public:
  /// `taxonomy` may be null, and must outlive the table.
  LabelTable(const sequence::Source& source, const Taxonomy* taxonomy);

  /// Moves to the next row, or returns false at the end.
  bool next() { return table_.next(cells_); }

  /// The record, file or assembly that the row names.
  [[nodiscard]] const std::string& key() const { return cells_[0]; }
  /// Empty without a genome column.
  [[nodiscard]] std::string genome() const;
  /// The row's labels, or nothing if its taxid is not in the taxonomy.
  [[nodiscard]] std::optional<Annotation> annotation() const;
  /// The row's cells after the key; rows that agree in them have the same labels.
  [[nodiscard]] std::string content() const;

  /// The label columns that the header names. Lineage strings and taxids may add ranks.
  [[nodiscard]] std::vector<std::string> columns() const;
  [[nodiscard]] std::string place() const { return table_.place(); }

 private:
  void read_header();

  TableReader table_;
  const Taxonomy* taxonomy_;
  std::vector<std::string> cells_;
  std::vector<std::pair<std::size_t, std::string>> label_columns_;
  std::optional<std::size_t> genome_column_;
  std::optional<std::size_t> taxid_column_;
  std::optional<std::size_t> lineage_column_;
};

}  // namespace ncdseq::labels
