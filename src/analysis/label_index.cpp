#include "ncdseq/analysis/label_index.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "ncdseq/labels/label_table.hpp"
#include "ncdseq/labels/labeller.hpp"
#include "ncdseq/store/header.hpp"
#include "ncdseq/support/file.hpp"
#include "ncdseq/support/hash.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::analysis {
namespace {

constexpr std::size_t kMostIdsKept = 1'000'000;
constexpr std::size_t kMostContentsKept = 200'000;

}  // namespace

LabelIndex::LabelIndex(const std::string& path, const labels::Taxonomy* taxonomy,
                       const std::vector<std::string>& wanted)
    : name_(path.empty() ? "the taxonomy" : path), taxonomy_(taxonomy) {
  if (path.empty()) {
    choose_columns({}, wanted);
  } else if (!is_stream(path) && store::is_hdf5(path)) {
    read_catalogue(wanted);
  } else {
    read_table(wanted);
  }
  slots_.assign(std::bit_ceil(entries_.size() * 3 / 2 + 2), kNoEntry);
  for (std::size_t entry = entries_.size(); entry-- > 0;)
    entries_[entry].next_namesake = std::exchange(slots_[slot_of(entries_[entry].id_hash)], entry);
}

std::uint64_t LabelIndex::hash_id(std::string_view id) { return hash_bytes(id); }

std::size_t LabelIndex::slot_of(std::uint64_t id_hash) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = id_hash & mask;
  while (slots_[slot] != kNoEntry && entries_[slots_[slot]].id_hash != id_hash) slot = (slot + 1) & mask;
  return slot;
}

void LabelIndex::choose_columns(std::vector<std::string> named, const std::vector<std::string>& wanted) {
  named_columns_ = named;
  for (const labels::Rank& rank : labels::kRanks) named.emplace_back(rank.name);
  builder_ = labels::LabelsBuilder(wanted.empty() ? named : wanted);
}

void LabelIndex::add(const std::string& id, std::uint32_t row) {
  if (entries_.size() == kNoEntry) refuse("{}: it is over the limit of {} rows", name_, with_commas(kNoEntry));
  entries_.push_back({hash_id(id), row});
  if (first_ids_.size() < kMostIdsKept) first_ids_.push_back(id);
}

void LabelIndex::read_table(const std::vector<std::string>& wanted) {
  labels::LabelTable table(name_, taxonomy_);
  choose_columns(table.columns(), wanted);
  std::unordered_map<std::string, std::optional<std::uint32_t>> row_of_content;
  Examples unknown_taxids;
  while (table.next()) {
    if (row_of_content.size() == kMostContentsKept) row_of_content.clear();
    const auto [known, is_new] = row_of_content.try_emplace(table.content());
    std::optional<std::uint32_t>& row = known->second;
    if (const auto annotation = is_new ? table.annotation() : std::nullopt) row = builder_.add(*annotation);
    if (!row) unknown_taxids.add(table.key());
    add(table.key(), row ? *row : builder_.add({}));
  }
  table.report_lineages();
  if (unknown_taxids.count() > 0) {
    log::warning("{}: {} rows have a taxid that is not in the taxonomy, so their labels are not known: {}", name_,
                 with_commas(unknown_taxids.count()), unknown_taxids.list());
  }
}

void LabelIndex::read_catalogue(const std::vector<std::string>& wanted) {
  const store::H5File file(name_, store::H5File::Access::kRead);
  store::read_kind(file);
  const database::Catalogue catalogue = store::read_catalogue(file);
  choose_columns(catalogue.labels.columns, wanted);
  for (const auto& record : catalogue.records)
    add(record.id, builder_.add(catalogue.labels.annotation(record.label_row)));
}

std::optional<std::uint32_t> LabelIndex::row_of_taxid(std::string_view id) {
  const auto taxid = taxonomy_ != nullptr ? labels::taxid_in(id) : std::nullopt;
  if (!taxid) return std::nullopt;
  const auto [known, is_new] = taxid_rows_.try_emplace(*taxid);
  if (const auto lineage = is_new ? taxonomy_->lineage(*taxid) : std::nullopt) known->second = builder_.add(*lineage);
  return known->second;
}

std::string LabelIndex::describe(std::uint32_t entry) const {
  return entry < first_ids_.size() ? first_ids_[entry] : "row " + with_commas(entry + 1);
}

std::vector<std::string> LabelIndex::columns() const {
  std::set<std::string> present(named_columns_.begin(), named_columns_.end());
  for (const auto& taxon : labels().taxa) present.insert(labels().columns[taxon.column]);
  std::vector<std::string> columns = labels().columns;
  std::erase_if(columns, [&](const std::string& column) { return !present.contains(column); });
  return columns;
}

}  // namespace ncdseq::analysis
