#include "ncdseq/calls/grouping.hpp"

#include <unordered_map>

#include "ncdseq/support/bytes.hpp"

namespace ncdseq::calls {

Grouping::Grouping(const database::Catalogue& catalogue, const std::string& group_by) {
  const labels::Labels& labels = catalogue.labels;
  std::optional<std::size_t> column;
  if (!group_by.empty() && group_by != kByGenome) column = labels.require_column(group_by, "--group-by");
  std::unordered_map<std::int64_t, std::uint32_t> groups;
  for (const auto& record : catalogue.records) {
    const auto row = labels.row(record.label_row);
    if (column && row[*column] == labels::kNone) {
      of_record.push_back(kNoGroup);
      continue;
    }
    const std::int64_t key = column ? row[*column] : group_by.empty() ? record.label_row : record.genome;
    const auto [group, is_new] = groups.try_emplace(key, groups.size());
    of_record.push_back(group->second);
    if (is_new) {
      identities.push_back(hash_bytes(column ? labels.name(row[*column]) : catalogue.genomes[record.genome].name));
      shared_labels.insert(shared_labels.end(), row.begin(), row.end());
    }
    for (std::size_t i = 0; i < row.size(); ++i) {
      labels::TaxonId& shared = shared_labels[group->second * row.size() + i];
      if (shared != row[i]) shared = labels::kNone;
    }
  }
}

Cells::Cells(const database::Catalogue& catalogue, const std::vector<const Grouping*>& groupings) {
  if (groupings.empty()) return;
  std::unordered_map<Bytes, std::uint32_t> cells;
  for (const auto& segment : catalogue.segments) {
    Bytes key;
    for (const Grouping* grouping : groupings) key += pack(grouping->of_record[segment.record]);
    const auto [cell, is_new] = cells.try_emplace(key, cells.size());
    of_segment.push_back(cell->second);
    if (is_new) a_record.push_back(segment.record);
  }
}

}  // namespace ncdseq::calls
