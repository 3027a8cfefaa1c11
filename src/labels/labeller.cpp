#include "ncdseq/labels/labeller.hpp"

#include <algorithm>
#include <unordered_set>

#include "ncdseq/labels/label_table.hpp"
#include "ncdseq/labels/table_keys.hpp"
#include "ncdseq/support/hash.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::labels {
namespace {

/// "bacteria" beside "Bacteria" is most likely a slip, but gene names can differ in no more than that.
void warn_of_near_twins(const std::string& table, const AnnotationSet& annotations) {
  std::unordered_map<std::string, std::string_view> first_spellings;
  std::unordered_set<std::string_view> reported;
  Examples twins;
  for (const auto& [column, label] : annotations.labels()) {
    const std::string plain = lower_case(label.name.substr(0, label.name.find_last_not_of('.') + 1));
    const std::string_view first =
        first_spellings.try_emplace(fmt::format("{}\t{}", column, plain), label.name).first->second;
    if (first != label.name && reported.insert(label.name).second)
      twins.add(fmt::format("'{}' and '{}'", first, label.name));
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
    keys_name_files_ = take_census(headers).keys_name_files(sources.table.name);
  } else {
    LineageLog lineages;
    for (const Header& header : headers) {
      if (taxonomy_ && taxid_in(header.id)) continue;
      const Lineage lineage = lineage_in_header(header.id, header.description);
      has_header_lineages_ |= !lineage.ranks.empty();
      lineages.add(lineage);
    }
    lineages.report("the references' headers");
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
  std::unordered_map<std::string, std::optional<std::uint32_t>> annotation_of_content;
  while (table.next()) {
    if (!wanted.contains(table.key())) continue;
    const auto [known, is_new] = annotation_of_content.try_emplace(table.content());
    if (const auto annotation = is_new ? table.annotation() : std::nullopt)
      known->second = annotations_.add(*annotation);
    const Row& row = rows_.try_emplace(table.key(), Row{known->second, table.genome()}).first->second;
    if (row.annotation != known->second || row.genome != table.genome()) {
      refuse("{}: '{}' has other labels on an earlier line", table.place(), table.key());
    }
  }
  table.report_lineages();
  warn_of_near_twins(source.name, annotations_);
}

KeyCensus Labeller::take_census(const std::vector<Header>& headers) const {
  KeyCensus census([this](std::string_view key) -> std::optional<std::uint64_t> {
    const auto row = rows_.find(std::string(key));
    if (row == rows_.end()) return std::nullopt;
    return hash_bytes(row->second.genome, row->second.annotation.value_or(UINT32_MAX));
  });
  std::unordered_map<std::string_view, std::size_t> numbers;
  for (const Header& header : headers) {
    if (numbers.try_emplace(header.file, numbers.size()).second)
      census.add_file(header.file, keys_of_file_.at(header.file));
  }
  for (const Header& header : headers) census.add_record(numbers[header.file], header.id);
  return census;
}

std::optional<Labelled> Labeller::find(const Header& header, std::string& why_not) const {
  std::optional<Annotation> annotation;
  std::string genome;
  auto row = keys_name_files_ ? rows_.end() : rows_.find(std::string(header.id));
  if (has_table_ && row == rows_.end()) {
    const auto& keys = keys_of_file_.at(header.file);
    const auto key = std::find_if(keys.begin(), keys.end(), [&](const auto& name) { return rows_.contains(name); });
    if (key != keys.end()) row = rows_.find(genome = *key);
  }
  if (row != rows_.end()) {
    annotation = row->second.annotation.transform([&](std::uint32_t number) { return annotations_[number]; });
    if (!row->second.genome.empty()) genome = row->second.genome;
    why_not = "its taxid is not in the taxonomy";
  } else if (const auto taxid = taxid_in(header.id); taxid && taxonomy_) {
    annotation = taxonomy_->lineage(*taxid);
    why_not = fmt::format("taxid {} is not in the taxonomy", *taxid);
  } else if (has_table_) {
    why_not = "not in the table's first column";
  } else {
    Annotation lineage = lineage_in_header(header.id, header.description).ranks;
    if (!lineage.empty()) annotation = std::move(lineage);
    why_not = taxonomy_ ? "no taxid in its id" : "no lineage in its header";
  }
  if (!annotation) return std::nullopt;
  return Labelled{std::move(*annotation), std::move(genome)};
}

}  // namespace ncdseq::labels
