#include "ncdseq/labels/labeller.hpp"

#include <algorithm>
#include <filesystem>
#include <unordered_set>

#include "ncdseq/labels/label_table.hpp"
#include "ncdseq/sequence/files.hpp"
#include "ncdseq/support/file.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::labels {
namespace {

/// GCF_000005845.2 from a name that starts with it, or nothing.
std::string accession_in(const std::string& name) {
  if (!name.starts_with("GCF_") && !name.starts_with("GCA_")) return "";
  const std::size_t dot = name.find_first_not_of("0123456789", 4);
  if (dot == std::string::npos || name[dot] != '.') return name.substr(0, dot);
  return name.substr(0, name.find_first_not_of("0123456789", dot + 1));
}

/// What a table may call this file, best first. NCBI Datasets names the folder by the accession, and GTDB prefixes it.
std::vector<std::string> file_keys(const std::string& path) {
  const std::string stem = sequence::file_stem(path);
  std::vector<std::string> keys{stem, base_name(path), path};
  for (const auto& name : {stem, std::filesystem::path(path).parent_path().filename().string()}) {
    const std::string accession = accession_in(name);
    if (accession.empty()) continue;
    keys.insert(keys.end(),
                {accession, "RS_" + accession, "GB_" + accession, accession.substr(0, accession.find('.'))});
    break;
  }
  return keys;
}

/// "bacteria" beside "Bacteria" is most likely a slip, but gene names can differ in no more than that.
void warn_of_near_twins(const std::string& table, const std::vector<std::optional<Annotation>>& annotations) {
  std::unordered_map<std::string, std::string_view> first_spellings;
  std::unordered_set<std::string_view> reported;
  Examples twins;
  for (const auto& annotation : annotations) {
    if (!annotation) continue;
    for (const auto& [column, label] : *annotation) {
      const std::string plain = lower_case(label.name.substr(0, label.name.find_last_not_of('.') + 1));
      const std::string_view first =
          first_spellings.try_emplace(fmt::format("{}\t{}", column, plain), label.name).first->second;
      if (first != label.name && reported.insert(label.name).second)
        twins.add(fmt::format("'{}' and '{}'", first, label.name));
    }
  }
  if (twins.count() > 0)
    log::warning("{}: these labels are nearly the same, and are kept apart: {}", table, twins.list());
}

}  // namespace

std::optional<std::uint32_t> taxid_in(std::string_view id) {
  constexpr std::string_view kTag = "kraken:taxid|";
  if (const std::size_t tag = id.find(kTag); tag != std::string_view::npos) {
    id.remove_prefix(tag + kTag.size());
    id = id.substr(0, id.find('|'));
  }
  return parse_number<std::uint32_t>(id);
}

Labeller::Labeller(const LabelSources& sources, const std::vector<Header>& headers) {
  if (!sources.taxonomy.path.empty()) taxonomy_.emplace(sources.taxonomy);
  has_table_ = !sources.table.path.empty();
  if (has_table_) {
    read_table(sources.table, headers);
  } else {
    const auto has_lineage = [](const Header& header) { return !lineage_in_header(header.description).empty(); };
    has_header_lineages_ = std::any_of(headers.begin(), headers.end(), has_lineage);
  }
}

void Labeller::read_table(const sequence::Source& source, const std::vector<Header>& headers) {
  std::unordered_set<std::string_view> wanted;
  for (const Header& header : headers) {
    wanted.insert(header.id);
    const auto [file, is_new] = keys_of_file_.try_emplace(header.file);
    if (!is_new) continue;
    file->second = file_keys(std::string(header.file));
    wanted.insert(file->second.begin(), file->second.end());
  }
  LabelTable table(source, taxonomy_ ? &*taxonomy_ : nullptr);
  if (!table.header_key().empty() && wanted.contains(table.header_key())) table.refuse_missing_header();
  table_columns_ = table.columns();
  std::unordered_map<std::string, std::size_t> annotation_of_content;
  while (table.next()) {
    if (!wanted.contains(table.key())) continue;
    const auto [known, is_new] = annotation_of_content.try_emplace(table.content(), annotations_.size());
    if (is_new) annotations_.push_back(table.annotation());
    const Row& row = rows_.try_emplace(table.key(), Row{known->second, table.genome()}).first->second;
    if (annotations_[row.annotation] != annotations_[known->second] || row.genome != table.genome()) {
      refuse("{}: '{}' has other labels on an earlier line", table.place(), table.key());
    }
  }
  warn_of_near_twins(source.name, annotations_);
}

std::optional<Labelled> Labeller::find(const Header& header, std::string& why_not) const {
  std::optional<Annotation> annotation;
  std::string genome;
  auto row = rows_.find(std::string(header.id));
  if (has_table_ && row == rows_.end()) {
    const auto& keys = keys_of_file_.at(header.file);
    const auto key = std::find_if(keys.begin(), keys.end(), [&](const auto& name) { return rows_.contains(name); });
    if (key != keys.end()) row = rows_.find(genome = *key);
  }
  if (row != rows_.end()) {
    annotation = annotations_[row->second.annotation];
    if (!row->second.genome.empty()) genome = row->second.genome;
    why_not = "its taxid is not in the taxonomy";
  } else if (const auto taxid = taxid_in(header.id); taxid && taxonomy_) {
    annotation = taxonomy_->lineage(*taxid);
    why_not = fmt::format("taxid {} is not in the taxonomy", *taxid);
  } else if (has_table_) {
    why_not = "not in the table's first column";
  } else {
    Annotation lineage = lineage_in_header(header.description);
    if (!lineage.empty()) annotation = std::move(lineage);
    why_not = taxonomy_ ? "no taxid in its id" : "no lineage in its header";
  }
  if (!annotation) return std::nullopt;
  return Labelled{std::move(*annotation), std::move(genome)};
}

}  // namespace ncdseq::labels
