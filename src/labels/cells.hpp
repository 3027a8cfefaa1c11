#pragma once

#include <string>
#include <vector>

namespace ncdseq::labels {

using TableRow = std::vector<std::string>;

/// Cuts a row into trimmed cells, one at least. Returns false while a quoted cell is still open.
bool split_cells(const std::string& row, char separator, TableRow& cells);

std::size_t count_filled(const TableRow& cells);

}  // namespace ncdseq::labels
