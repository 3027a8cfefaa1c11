#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "ncdseq/support/output.hpp"

namespace ncdseq::analysis {

/// Figures with named columns, before they take the form of TSV, JSON or HTML.
struct Table {
  /// A NaN is a figure that is not defined: an empty cell, or null.
  using Cell = std::variant<std::string, std::uint64_t, double>;

  std::vector<std::string> header;
  std::vector<std::vector<Cell>> rows;
};

std::string as_text(const Table::Cell& cell, int decimals);

std::string as_tsv(const Table& table);
void write_tsv(const Table& table, TextOutput& out);

/// An array with one object a row.
void write_json(const Table& table, TextOutput& out);

}  // namespace ncdseq::analysis
