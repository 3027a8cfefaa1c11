#include "ncdseq/calls/grouping.hpp"

#include <functional>
#include <numeric>
#include <unordered_map>

#include "ncdseq/support/bytes.hpp"

namespace ncdseq::calls {

namespace {

/// `key_of(record)` is empty for a record in no group.
template <class KeyOf, class NameOf>
Grouping group_records(const database::Catalogue& catalogue, KeyOf key_of, NameOf name_of) {
  Grouping grouping;
  std::unordered_map<std::uint64_t, std::uint32_t> groups;
  for (const auto& record : catalogue.records) {
    const std::optional<std::uint64_t> key = key_of(record);
    if (!key) {
      grouping.of_record.push_back(Grouping::kNoGroup);
      continue;
    }
    const auto row = catalogue.labels.row(record.label_row);
    const auto [group, is_new] = groups.try_emplace(*key, groups.size());
    grouping.of_record.push_back(group->second);
    if (is_new) {
      grouping.identities.push_back(hash_bytes(name_of(record)));
      grouping.shared_labels.insert(grouping.shared_labels.end(), row.begin(), row.end());
    }
    for (std::size_t i = 0; i < row.size(); ++i) {
      labels::TaxonId& shared = grouping.shared_labels[group->second * row.size() + i];
      if (shared != row[i]) shared = labels::kNone;
    }
  }
  return grouping;
}

auto genome_namer(const database::Catalogue& catalogue) {
  return [&](const database::Record& record) -> std::string_view { return catalogue.genomes[record.genome].name; };
}

}  // namespace

Grouping Grouping::by_column(const database::Catalogue& catalogue, const std::string& group_by) {
  if (group_by == kByGenome)
    return group_records(catalogue, std::mem_fn(&database::Record::genome), genome_namer(catalogue));
  const labels::Labels& labels = catalogue.labels;
  const auto taxon_of = [&, column = labels.require_column(group_by, "--group-by")](const database::Record& record) {
    return labels.row(record.label_row)[column];
  };
  return group_records(
      catalogue,
      [&](const auto& record) {
        return taxon_of(record) == labels::kNone ? std::nullopt : std::optional(taxon_of(record));
      },
      [&](const auto& record) { return labels.name(taxon_of(record)); });
}

Grouping Grouping::by_species(const database::Catalogue& catalogue, Strains strains) {
  const labels::Labels& labels = catalogue.labels;
  const auto species = labels.find_column("species");
  std::vector<std::uint32_t> pooled_rows(labels.row_count());
  std::ranges::iota(pooled_rows, 0);
  if (strains == Strains::kPooled && species) {
    std::unordered_map<Bytes, std::uint32_t> first_rows;
    for (std::uint32_t& row : pooled_rows) {
      const auto taxa = labels.row(row);
      Bytes key(bytes_of(taxa.first(*species + 1)));
      row = first_rows.try_emplace(key += bytes_of(taxa.subspan(labels.lineage_depth)), row).first->second;
    }
  }
  const auto key_of = [&, genes = catalogue.holds_genes()](const database::Record& record) {
    const bool is_pooled = genes || (species && labels.row(record.label_row)[*species] != labels::kNone);
    return std::uint64_t{is_pooled ? UINT32_MAX : record.genome} << 32 | pooled_rows[record.label_row];
  };
  return group_records(catalogue, key_of, genome_namer(catalogue));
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
