#include "ncdseq/labels/labels.hpp"

#include <algorithm>

#include "ncdseq/support/bytes.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::labels {

std::optional<std::size_t> Labels::find_column(std::string_view typed) const {
  const auto found = std::find(columns.begin(), columns.end(), column_name(typed));
  return found == columns.end() ? std::nullopt : std::optional<std::size_t>(found - columns.begin());
}

std::size_t Labels::require_column(std::string_view typed, std::string_view option) const {
  if (const auto column = find_column(typed)) return *column;
  if (from_ids) refuse("{} {}: the references have no labels; give --labels", option, typed);
  refuse("{} {}: unknown rank or label column{}; the references have {}", option, typed, suggestion(typed, columns),
         join(columns, ", "));
}

bool Labels::is_of_no_strain(const TaxonId* row, std::size_t column) const {
  constexpr std::size_t kRanksBelowSpecies = kRanks.size() - 1 - rank_of("species").value_or(0);
  if (row[column] != kNone || column >= lineage_depth || column + kRanksBelowSpecies < lineage_depth) return false;
  for (std::size_t above = column - std::min(column, kRanksBelowSpecies); above < column; ++above) {
    if (row[above] != kNone && columns[above] == std::string_view("species")) return true;
  }
  return false;
}

Annotation Labels::annotation(std::size_t row_index) const {
  Annotation known;
  for (const TaxonId taxon : row(row_index)) {
    if (taxon != kNone) known[columns[taxa[taxon].column]] = {taxa[taxon].name, taxa[taxon].taxid};
  }
  return known;
}

LabelsBuilder::LabelsBuilder(const std::vector<std::string>& columns) {
  auto& ordered = labels_.columns;
  for (const Rank& rank : kRanks) {
    if (std::find(columns.begin(), columns.end(), rank.name) != columns.end()) ordered.emplace_back(rank.name);
  }
  labels_.lineage_depth = ordered.size();
  for (const auto& column : columns) {
    if (std::find(ordered.begin(), ordered.end(), column) == ordered.end()) ordered.push_back(column);
  }
}

std::uint32_t LabelsBuilder::add(const Annotation& annotation) {
  std::vector<TaxonId> row(labels_.columns.size(), kNone);
  TaxonId parent = kNone;
  for (std::uint32_t column = 0; column < row.size(); ++column) {
    if (column >= labels_.lineage_depth) parent = kNone;
    const auto found = annotation.find(labels_.columns[column]);
    if (found == annotation.end()) continue;
    const auto& [name, taxid] = found->second;
    const auto [entry, is_new] = taxon_ids_.try_emplace(pack(column, parent, taxid) + name, labels_.taxa.size());
    if (is_new) labels_.taxa.push_back({name, column, parent, taxid});
    parent = row[column] = entry->second;
  }
  const auto [entry, is_new] = row_ids_.try_emplace(Bytes(bytes_of<TaxonId>(row)), row_ids_.size());
  if (is_new) labels_.cells.insert(labels_.cells.end(), row.begin(), row.end());
  return entry->second;
}

}  // namespace ncdseq::labels
