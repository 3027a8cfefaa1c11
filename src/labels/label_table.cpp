#include "ncdseq/labels/label_table.hpp"

#include <algorithm>
#include <locale>
#include <set>

#include "labels/roles.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::labels {
namespace {

/// The first, unless that plainly holds labels and another holds ids.
std::size_t key_column_of(const std::vector<std::string>& header) {
  const Role first = role_of(header[0]);
  const auto ids = std::find_if(header.begin(), header.end(), [](auto& name) { return role_of(name) == Role::kId; });
  return (first == Role::kRank || first == Role::kLineage) && ids != header.end() ? ids - header.begin() : 0;
}

bool is_utf8(const std::string& text) {
  const auto& decoder = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const std::u8string bytes(text.begin(), text.end());
  std::mbstate_t state{};
  return std::cmp_equal(decoder.length(state, bytes.data(), bytes.data() + bytes.size(), bytes.size()), bytes.size());
}

}  // namespace

LabelTable::LabelTable(const sequence::Source& source, const Taxonomy* taxonomy) : table_(source), taxonomy_(taxonomy) {
  read_header();
  if (label_columns_.empty() && !lineage_column_ && taxid_column_ && taxonomy == nullptr) {
    refuse(
        "{}: it gives taxids, which need --taxonomy with an NCBI taxdump; other numbers need a header that names them",
        source.name);
  }
}

void LabelTable::read_header() {
  const auto& header = table_.header();
  const bool unnamed_pair = header.size() == 2 && !header[0].empty() && role_of(header[0]) != Role::kId;
  if (unnamed_pair && (whole_number(header[1]) || !parse_lineage(header[1]).empty())) {
    (whole_number(header[1]) ? taxid_column_ : lineage_column_) = 1;
    return table_.header_is_data();
  }
  if (table_.header_looks_like_data()) refuse_missing_header();
  key_column_ = key_column_of(header);
  // NCBI's own tables have many columns that are no labels.
  const auto versioned = table_.find("accession.version");
  const bool from_ncbi = table_.find("taxid") && (versioned || table_.find("ftp_path"));
  if (from_ncbi) key_column_ = versioned.value_or(0);
  std::set<std::string> seen;
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::string name = column_name(text(header[column]));
    if (column == key_column_ || name.empty()) continue;
    if (!seen.insert(name).second) refuse("{}: two columns are named '{}'", table_.place(), name);
    const auto claim = [&](std::optional<std::size_t>& only) {
      if (only) refuse("{}: '{}' and '{}' say the same: keep one", table_.place(), header[*only], header[column]);
      only = column;
    };
    const Role role = role_of(name);
    if (role == Role::kTaxid) {
      claim(taxid_column_);
    } else if (role == Role::kGenome) {
      claim(genome_column_);
    } else if (role == Role::kLineage) {
      claim(lineage_column_);
      lineage_name_ = name;
    } else if (!from_ncbi && !(lineage_column_ && (name == "confidence" || name == "consensus"))) {
      label_columns_.emplace_back(column, name);
    }
  }
  const auto is_known = [](const std::string& name) { return role_of(name) != Role::kUnknown; };
  if (std::none_of(header.begin(), header.end(), is_known)) header_key_ = header[0];
}

void LabelTable::refuse_missing_header() const {
  refuse(
      "{}: this row holds data, and the header is missing: add a first line that names the columns, such as id, genus",
      table_.place());
}

const std::string& LabelTable::text(const std::string& cell) const {
  if (cell.size() > kMaxLabelBytes) refuse("{}: a label is over the limit of {} bytes", place(), kMaxLabelBytes);
  if (!is_utf8(cell)) refuse("{}: this is not UTF-8 text: save the table as CSV (UTF-8)", place());
  return cell;
}

std::string LabelTable::genome() const {
  return genome_column_ && !is_unknown(cells_[*genome_column_]) ? text(cells_[*genome_column_]) : "";
}

std::optional<Annotation> LabelTable::annotation() const {
  std::optional<Annotation> labels = Annotation();
  if (taxid_column_ && taxonomy_ != nullptr && !is_unknown(cells_[*taxid_column_])) {
    const auto taxid = whole_number(cells_[*taxid_column_]);
    if (!taxid) refuse("{}: '{:.40}' is not a taxid", place(), cells_[*taxid_column_]);
    labels = taxonomy_->lineage(*taxid);
    if (!labels) return labels;
  }
  if (lineage_column_ && !is_unknown(cells_[*lineage_column_]) && cells_[*lineage_column_] != "Unassigned") {
    const std::string& cell = text(cells_[*lineage_column_]);
    Annotation lineage = parse_lineage(cell);
    // Such a column may hold plain names, as a viral lineage does.
    if (lineage.empty()) lineage[lineage_name_] = {cell};
    labels->merge(lineage);
  }
  for (const auto& [column, name] : label_columns_) {
    if (!is_unknown(cells_[column]) && (*labels)[name].name != cells_[column]) (*labels)[name] = {text(cells_[column])};
  }
  return labels;
}

std::string LabelTable::content() const {
  std::string joined;
  for (const auto& labelled : label_columns_) (joined += cells_[labelled.first]) += '\t';
  for (const auto column : {taxid_column_, lineage_column_}) {
    if (column) (joined += cells_[*column]) += '\t';
  }
  return joined;
}

std::vector<std::string> LabelTable::columns() const {
  std::vector<std::string> names;
  names.reserve(label_columns_.size());
  for (const auto& labelled : label_columns_) names.push_back(labelled.second);
  return names;
}

}  // namespace ncdseq::labels
