#pragma once

#include <optional>
#include <span>
#include <string>

#include "labels/cells.hpp"

namespace ncdseq::labels {

/// How a table was saved.
struct TableLayout {
  char separator = '\t';
  std::size_t header_line = 0;  ///< From 0. Titles and comments lie above it.
  std::size_t margin = 0;       ///< Leading columns that are blank, or hold R's or pandas' row numbers.
  TableRow header;              ///< Without the margin.
  bool header_looks_like_data = false;
};

/// The layout of a table that starts with these lines, or nothing if no separator gives two columns.
std::optional<TableLayout> find_layout(std::span<const std::string> lines);

}  // namespace ncdseq::labels
