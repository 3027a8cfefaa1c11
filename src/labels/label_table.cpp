#include "ncdseq/labels/label_table.hpp"

#include <algorithm>
#include <locale>
#include <set>

#include "labels/roles.hpp"
#include "ncdseq/support/log.hpp"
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
  if (unnamed_pair && (whole_number(header[1]) || !parse_lineage(header[1]).ranks.empty())) {
    (whole_number(header[1]) ? taxid_column_ : lineage_column_) = 1;
    return table_.header_is_data();
  }
  if (table_.header_looks_like_data()) refuse_missing_header();
  key_column_ = key_column_of(header);
  if (read_gtdb_header()) return;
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
  // What submitters typed follows the taxid, with any tabs and quotes that they gave it.
  if (from_ncbi) {
    table_.keep_columns(1 + std::max({key_column_, taxid_column_.value_or(0), lineage_column_.value_or(0),
                                      genome_column_.value_or(0)}));
  }
}

/// GTDB's metadata and GTDB-Tk's summary have dozens of columns that are no labels, and other taxonomies than GTDB's.
bool LabelTable::read_gtdb_header() {
  const bool is_metadata = table_.find("gtdb_representative") || table_.find("gtdb_genome_representative") ||
                           table_.find("checkm_marker_lineage");
  if (is_metadata) lineage_column_ = table_.find("gtdb_taxonomy");
  if (!lineage_column_ && table_.find("user_genome")) lineage_column_ = table_.find("classification");
  if (!lineage_column_) return false;
  lineage_name_ = column_name(table_.header()[*lineage_column_]);
  log::note("{}: this is {}, so only its column {} gives labels", table_.name(),
            is_metadata ? "GTDB's metadata" : "a summary by GTDB-Tk", lineage_name_);
  return true;
}

void LabelTable::refuse_missing_header() const {
  refuse(
      "{}: this row holds data, and the header is missing: add a first line that names the columns, such as id, genus",
      table_.place());
}

const std::string& LabelTable::text(const std::string& cell) const {
  if (cell.size() > kMaxLabelBytes) refuse("{}: a label is over the limit of {} bytes", place(), kMaxLabelBytes);
  if (!is_utf8(cell)) refuse("{}: this is not UTF-8 text: save the table as CSV (UTF-8)", place());
  return cell;  // NOLINT(bugprone-return-const-ref-from-parameter): every cell is of the row that is held.
}

std::string LabelTable::genome() const {
  return genome_column_ && !is_unknown(cells_[*genome_column_]) ? text(cells_[*genome_column_]) : "";
}

Annotation LabelTable::read_lineage(const std::string& cell) {
  // What QIIME and GTDB-Tk write for a sequence that they cannot place, or can place in a domain only.
  constexpr std::string_view kUnclassified = "Unclassified";
  if (is_unknown(cell) || cell == "Unassigned" || cell == kUnclassified) return {};
  const bool names_domain = cell == "Unclassified Bacteria" || cell == "Unclassified Archaea";
  Lineage lineage = parse_lineage(std::string_view(cell).substr(names_domain ? kUnclassified.size() : 0));
  lineage_log_.add(lineage);
  if (!lineage.ranks.empty()) return std::move(lineage.ranks);
  // Such a column may hold plain names, as a viral lineage does.
  if (cell.contains(';')) unread_lineages_.add(fmt::format("'{:.80}'", cell));
  return {{lineage_name_, {cell}}};
}

void LabelTable::report_lineages() const {
  lineage_log_.report(table_.name());
  if (unread_lineages_.count() == 0) return;
  log::warning(
      "{}: {} lineages start with no known superkingdom, kingdom or prefix, so each is one label in the column {}: {}",
      table_.name(), with_commas(unread_lineages_.count()), lineage_name_, unread_lineages_.list());
}

std::optional<Annotation> LabelTable::annotation() {
  std::optional<Annotation> labels = Annotation();
  if (taxid_column_ && taxonomy_ != nullptr && !is_unknown(cells_[*taxid_column_])) {
    const auto taxid = whole_number(cells_[*taxid_column_]);
    if (!taxid) refuse("{}: '{:.40}' is not a taxid", place(), cells_[*taxid_column_]);
    labels = taxonomy_->lineage(*taxid);
    if (!labels) return labels;
  }
  if (lineage_column_) labels->merge(read_lineage(text(cells_[*lineage_column_])));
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
