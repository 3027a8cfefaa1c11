#include "ncdseq/analysis/table.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace ncdseq::analysis {

std::string as_text(const Table::Cell& cell, int decimals) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  if (const auto* count = std::get_if<std::uint64_t>(&cell)) return std::to_string(*count);
  const double figure = std::get<double>(cell);
  return std::isnan(figure) ? "" : fmt::format("{:.{}f}", figure, decimals);
}

std::string as_tsv(const Table& table) {
  constexpr int kDecimals = 6;
  std::string text;
  const auto add_row = [&](const auto& row) {
    for (std::size_t i = 0; i < row.size(); ++i) text += (i > 0 ? "\t" : "") + as_cell(as_text(row[i], kDecimals));
    text += '\n';
  };
  add_row(table.header);
  for (const auto& row : table.rows) add_row(row);
  return text;
}

void write_tsv(const Table& table, TextOutput& out) { out.write(as_tsv(table)); }

void write_json(const Table& table, TextOutput& out) {
  using Json = nlohmann::ordered_json;
  out.write("[");
  for (const auto& row : table.rows) {
    Json object;
    for (std::size_t i = 0; i < row.size(); ++i)
      std::visit([&](const auto& value) { object[table.header[i]] = value; }, row[i]);
    // Labels may be in any encoding, and JSON allows only UTF-8.
    out.print("{}\n  {}", &row == table.rows.data() ? "" : ",",
              object.dump(-1, ' ', false, Json::error_handler_t::replace));
  }
  out.write("\n]\n");
}

}  // namespace ncdseq::analysis
