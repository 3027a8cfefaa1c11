#include "ncdseq/labels/label_table.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "ncdseq/support/text.hpp"

namespace ncdseq::labels {
namespace {

/// R and pandas save taxids such as 100000 as 1e+05 and 100000.0.
std::optional<std::uint32_t> parse_taxid(std::string_view cell) {
  const auto value = parse_number<double>(cell);
  if (!value || *value < 0 || *value > UINT32_MAX || *value != std::floor(*value)) return std::nullopt;
  return static_cast<std::uint32_t>(*value);
}

bool is_one_of(const std::string& name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

}  // namespace

LabelTable::LabelTable(const sequence::Source& source, const Taxonomy* taxonomy) : table_(source), taxonomy_(taxonomy) {
  read_header();
  if (label_columns_.empty() && !lineage_column_ && taxid_column_ && taxonomy == nullptr) {
    refuse("{}: it gives taxids, which need --taxonomy with an NCBI taxdump", source.name);
  }
}

void LabelTable::read_header() {
  const auto& header = table_.header();
  if (header.size() < 2) refuse("{}: a label table needs an id column and a label column", table_.name());
  if (header.size() == 2 && (parse_taxid(header[1]) || !parse_lineage(header[1]).empty())) {
    (parse_taxid(header[1]) ? taxid_column_ : lineage_column_) = 1;
    return table_.header_is_data();
  }
  const bool assembly_summary = lower_case(header[0]).ends_with("assembly_accession") && table_.find("ftp_path");
  std::set<std::string> seen;
  for (std::size_t column = 1; column < header.size(); ++column) {
    const std::string name = column_name(header[column]);
    if (name.empty()) continue;
    if (!seen.insert(name).second) refuse("{}: two columns are named '{}'", table_.place(), name);
    if (is_one_of(name, {"taxid", "tax_id", "taxon_id", "ncbi_taxid"})) {
      taxid_column_ = column;
    } else if (name == "genome") {
      genome_column_ = column;
    } else if (is_one_of(name, {"taxon", "taxonomy", "lineage", "gtdb_taxonomy", "classification"})) {
      lineage_column_ = column;
    } else if (!assembly_summary && !(lineage_column_ && is_one_of(name, {"confidence", "consensus"}))) {
      label_columns_.emplace_back(column, name);
    }
  }
}

std::string LabelTable::genome() const {
  return genome_column_ && !is_unknown(cells_[*genome_column_]) ? cells_[*genome_column_] : "";
}

std::optional<Annotation> LabelTable::annotation() const {
  std::optional<Annotation> labels = Annotation();
  if (taxid_column_ && taxonomy_ != nullptr && !is_unknown(cells_[*taxid_column_])) {
    const auto taxid = parse_taxid(cells_[*taxid_column_]);
    if (!taxid) refuse("{}: '{}' is not a taxid", place(), cells_[*taxid_column_]);
    labels = taxonomy_->lineage(*taxid);
    if (!labels) return labels;
  }
  if (lineage_column_ && !is_unknown(cells_[*lineage_column_]) && cells_[*lineage_column_] != "Unassigned") {
    const std::string& cell = cells_[*lineage_column_];
    Annotation lineage = parse_lineage(cell);
    // Such a column may hold plain names, as a viral lineage does.
    if (lineage.empty()) lineage[column_name(table_.header()[*lineage_column_])] = {cell};
    labels->merge(lineage);
  }
  for (const auto& [column, name] : label_columns_) {
    if (!is_unknown(cells_[column]) && (*labels)[name].name != cells_[column]) (*labels)[name] = {cells_[column]};
  }
  return labels;
}

std::string LabelTable::content() const {
  std::string text;
  for (const auto& labelled : label_columns_) (text += cells_[labelled.first]) += '\t';
  for (const auto column : {taxid_column_, lineage_column_}) {
    if (column) (text += cells_[*column]) += '\t';
  }
  return text;
}

std::vector<std::string> LabelTable::columns() const {
  std::vector<std::string> names;
  names.reserve(label_columns_.size());
  for (const auto& labelled : label_columns_) names.push_back(labelled.second);
  return names;
}

}  // namespace ncdseq::labels
