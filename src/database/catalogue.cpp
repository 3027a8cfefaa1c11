#include "ncdseq/database/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "ncdseq/sequence/files.hpp"
#include "ncdseq/support/bytes.hpp"

namespace ncdseq::database {

std::uint64_t Catalogue::base_count() const {
  std::uint64_t bases = 0;
  for (const Segment& segment : segments) bases += std::uint64_t{segment.length} * segment.count;
  return bases;
}

// By the mean length: priors and probes count references, so a few genomes among many genes must not decide.
bool Catalogue::holds_genes() const {
  return sampling.mode == Mode::kWhole && base_count() < kWholeBelowBases * reference_count();
}

std::optional<std::size_t> Catalogue::class_column() const { return labels.find_column(sampling.rank); }

std::vector<std::size_t> Catalogue::top_ranks() const {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < labels.lineage_depth && columns.size() < 2; ++column) {
    // Only viruses have realms, which would weigh them apart from all else.
    if (column == 0 || labels.columns[column] != "realm") columns.push_back(column);
  }
  return columns;
}

std::vector<labels::TaxonId> Catalogue::classes() const {
  std::vector<labels::TaxonId> taxa(records.size(), labels::kNone);
  if (const auto column = class_column()) {
    for (std::size_t i = 0; i < records.size(); ++i) taxa[i] = labels.row(records[i].label_row)[*column];
  }
  return taxa;
}

std::uint64_t Catalogue::digest() const {
  const std::string balanced_rank = sampling.mode == Mode::kBalanced ? sampling.rank : "";
  std::uint64_t sum = hash_bytes(pack(balanced_rank, sampling.fragment_length, labels.columns, labels.cells));
  for (const auto& taxon : labels.taxa) sum = hash_bytes(taxon.name, hash_pair(sum, taxon.taxid));
  for (const auto& record : records) sum = hash_pair(hash_pair(sum, record.genome), record.label_row);
  return hash_bytes(bytes_of<Segment>(segments), sum);
}

std::vector<std::uint32_t> count_earlier_namesakes(const Catalogue& catalogue) {
  const auto& records = catalogue.records;
  std::vector<std::uint32_t> order(records.size());
  std::iota(order.begin(), order.end(), 0);
  const auto key = [&](std::uint32_t i) { return std::tie(records[i].file, records[i].id, records[i].place); };
  std::sort(order.begin(), order.end(), [&](auto a, auto b) { return key(a) < key(b); });
  std::vector<std::uint32_t> earlier(records.size());
  for (std::size_t i = 1; i < order.size(); ++i) {
    const Record& previous = records[order[i - 1]];
    const Record& record = records[order[i]];
    if (record.file == previous.file && record.id == previous.id) earlier[order[i]] = earlier[order[i - 1]] + 1;
  }
  return earlier;
}

std::vector<std::string> file_prefixes(const Catalogue& catalogue) {
  std::vector<std::string> prefixes;
  std::unordered_map<std::string, std::uint32_t> files_with_stem;
  for (const auto& file : catalogue.files) ++files_with_stem[prefixes.emplace_back(sequence::file_stem(file.path))];
  for (std::size_t i = 0; i < prefixes.size(); ++i) {
    if (files_with_stem[prefixes[i]] > 1) prefixes[i] = catalogue.files[i].path;
  }
  return prefixes;
}

ReferenceNames::ReferenceNames(const Catalogue& catalogue) : catalogue_(catalogue) {
  const auto& records = catalogue.records;
  const auto earlier = count_earlier_namesakes(catalogue);
  std::unordered_map<std::string_view, std::uint32_t> files_with_id;
  for (std::size_t i = 0; i < records.size(); ++i) files_with_id[records[i].id] += earlier[i] == 0;
  const auto prefixes = file_prefixes(catalogue);
  for (std::size_t i = 0; i < records.size(); ++i) {
    std::string& name = record_names_.emplace_back(records[i].id);
    if (files_with_id[records[i].id] > 1) name = fmt::format("{}/{}", prefixes[records[i].file], name);
    if (earlier[i] > 0) name += fmt::format("#{}", earlier[i] + 1);
  }
  if (catalogue.joins_genomes) name_genomes();
}

void ReferenceNames::name_genomes() {
  const auto& records = catalogue_.records;
  std::vector<std::uint32_t> references_in_genome(catalogue_.genomes.size());
  for_each_reference(catalogue_.segments, {0, catalogue_.reference_count()}, [&](auto /*reference*/, auto segment) {
    ++references_in_genome[records[catalogue_.segments[segment].record].genome];
  });
  for (std::size_t i = 0; i < records.size(); ++i) {
    const Genome& genome = catalogue_.genomes[records[i].genome];
    if (references_in_genome[records[i].genome] == 1 && !genome.is_record) record_names_[i] = genome.name;
  }
}

std::string ReferenceNames::operator()(std::uint64_t reference) const {
  const Segment& segment = catalogue_.segments[find_segment(catalogue_.segments, reference)];
  if (catalogue_.sampling.mode == Mode::kWhole) return record_names_[segment.record];
  const std::uint64_t start = segment.start_of(reference);
  return fmt::format("{}:{}-{}", record_names_[segment.record], start, start + segment.length);
}

}  // namespace ncdseq::database
