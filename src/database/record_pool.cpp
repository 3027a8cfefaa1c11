#include "ncdseq/database/record_pool.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "ncdseq/database/scan.hpp"
#include "ncdseq/support/log.hpp"

namespace ncdseq::database {
namespace {

/// A record before the records are ordered and their genomes and labels numbered.
struct Entry {
  Record record;
  Genome genome;
  std::uint32_t annotation = 0;
  std::vector<RecordSpan> spans;
};

class PoolBuilder {
 public:
  explicit PoolBuilder(const PoolOptions& options) : options_(options) {}
  void add_scans(const std::vector<ScannedFile>& files);
  void add_earlier(const EarlierDatabase& earlier);
  RecordPool finish() &&;

 private:
  void report_unlabelled(const Examples& unlabelled, std::size_t records) const;
  void order_files();
  void number_genomes_and_labels();

  const PoolOptions& options_;
  RecordPool pool_;
  std::vector<Entry> entries_;
  labels::AnnotationSet annotations_;
  std::vector<std::string> columns_;
  bool from_ids_ = false;
};

void PoolBuilder::add_scans(const std::vector<ScannedFile>& files) {
  std::vector<Scan> scans;
  scans.reserve(files.size());
  std::vector<labels::Header> headers;
  for (const auto& [file, scan_path] : files) {
    const Scan& scan = scans.emplace_back(read_scan(scan_path));
    if (scan.records.empty()) log::warning("{}: this reference file is empty", file.path);
    for (const auto& record : scan.records) headers.push_back({file.path, record.id, record.description});
  }
  const labels::Labeller labeller(options_.labels, headers);
  columns_ = labeller.table_columns();
  from_ids_ = !labeller.has_labels();
  entries_.reserve(headers.size());

  Examples unlabelled;
  Examples empty;
  auto header = headers.begin();
  for (std::uint32_t file = 0; file < files.size(); ++file) {
    for (std::uint32_t place = 0; place < scans[file].records.size(); ++place, ++header) {
      const ScannedRecord& record = scans[file].records[place];
      std::string why_not;
      auto found =
          from_ids_ ? labels::Labelled{{{labels::kIdColumn, {record.id}}}, ""} : labeller.find(*header, why_not);
      if (record.length == 0) {
        empty.add(fmt::format("{} in {}", record.id, header->file));
      } else if (!found) {
        unlabelled.add(fmt::format("{} in {} ({})", record.id, header->file, why_not));
      } else {
        entries_.push_back({{record.id, file, place, 0, 0, record.length, record.digest},
                            {found->genome.empty() ? record.id : found->genome, found->genome.empty()},
                            annotations_.add(found->annotation),
                            {{0, file, {0, record.length}, record.first_base, std::nullopt}}});
      }
    }
    pool_.catalogue.files.push_back(files[file].file);
    pool_.packed_files.push_back({files[file].scan_path, 0, std::move(scans[file].odd)});
  }
  if (empty.count() > 0) log::warning("left out {} reference records without bases: {}", empty.count(), empty.list());
  report_unlabelled(unlabelled, headers.size());
}

void PoolBuilder::report_unlabelled(const Examples& unlabelled, std::size_t records) const {
  if (unlabelled.count() == 0) return;
  const auto& source = options_.labels.table.name.empty() ? options_.labels.taxonomy : options_.labels.table;
  const std::string fault = fmt::format("{} of {} reference records have no label{}{}: {}", unlabelled.count(), records,
                                        source.name.empty() ? "" : " in ", source.name, unlabelled.list());
  if (!options_.skip_unlabelled) refuse("{}. Label them, or add --skip-unlabelled", fault);
  log::warning("{}. They are left out", fault);
}

void PoolBuilder::add_earlier(const EarlierDatabase& earlier) {
  const Catalogue& old = earlier.catalogue;
  if (pool_.catalogue.files.empty()) from_ids_ = old.labels.from_ids;
  if (old.labels.from_ids != from_ids_) {
    refuse("{}: the database {} labels, so the files to append must do the same", earlier.layout.path,
           from_ids_ ? "has" : "has no");
  }
  columns_.insert(columns_.begin(), old.labels.columns.begin(), old.labels.columns.end());
  if (old.sampling.mode == Mode::kProportional) {
    std::set<std::string_view> added;
    for (const Entry& entry : entries_) {
      if (!entry.genome.is_record) added.insert(entry.genome.name);
    }
    for (const Genome& genome : old.genomes) {
      if (genome.is_record || !added.contains(genome.name)) continue;
      refuse("genome {} is already sampled in {}: build afresh to add records to it", genome.name, earlier.layout.path);
    }
  }
  auto& files = pool_.catalogue.files;
  const std::size_t first_entry = entries_.size();
  for (const Record& record : old.records) {
    entries_.push_back(
        {record, old.genomes[record.genome], annotations_.add(old.labels.annotation(record.label_row)), {}});
    entries_.back().record.file += files.size();
  }
  files.insert(files.end(), old.files.begin(), old.files.end());
  const auto packed_file = static_cast<std::uint32_t>(pool_.packed_files.size());
  for (const Segment& segment : old.segments) {
    const Range span{segment.start, segment.start + std::uint64_t{segment.length} * segment.count};
    entries_[first_entry + segment.record].spans.push_back(
        {0, packed_file, span, segment.first_base, segment.first_reference});
  }
  const PackedReferences packed(earlier.layout);
  const auto odd = packed.bases().odd;
  pool_.packed_files.push_back({earlier.layout.path, earlier.layout.bases.begin, {odd.begin(), odd.end()}});
}

void PoolBuilder::order_files() {
  auto& files = pool_.catalogue.files;
  std::vector<std::tuple<std::string, std::uint64_t, std::string, std::uint32_t>> order;
  order.reserve(files.size());
  for (const auto& file : files) order.emplace_back(base_name(file.path), file.checksum, file.path, order.size());
  std::sort(order.begin(), order.end());
  std::vector<std::uint32_t> new_place(files.size());
  for (std::uint32_t place = 0; place < order.size(); ++place) {
    const auto& [name, checksum, path, old_place] = order[place];
    files[place] = {path, checksum};
    new_place[old_place] = place;
  }
  for (Entry& entry : entries_) entry.record.file = new_place[entry.record.file];
  std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
    return std::tie(a.record.file, a.record.place) < std::tie(b.record.file, b.record.place);
  });
}

void PoolBuilder::number_genomes_and_labels() {
  std::set<std::string> filled;
  for (const auto& known : annotations_.labels()) filled.insert(known.first);
  if (filled.empty()) refuse("none of the references has a label: every label cell is empty");
  columns_.insert(columns_.end(), filled.begin(), filled.end());
  labels::LabelsBuilder labels(columns_);
  std::unordered_map<std::uint32_t, std::uint32_t> rows;
  std::unordered_map<std::string, std::uint32_t> genome_ids;
  auto& genomes = pool_.catalogue.genomes;
  for (auto& [record, genome, annotation, spans] : entries_) {
    if (!rows.contains(annotation)) rows[annotation] = labels.add(annotations_[annotation]);
    record.label_row = rows[annotation];
    // Assemblies reuse ids such as contig_1, so an id groups records only within its file.
    const std::uint32_t scope = genome.is_record ? record.file : UINT32_MAX;
    record.genome = genome_ids.try_emplace(pack(scope) + genome.name, genomes.size()).first->second;
    if (record.genome == genomes.size()) genomes.push_back(std::move(genome));
  }
  pool_.catalogue.labels = std::move(labels).finish();
  pool_.catalogue.labels.from_ids = from_ids_;
}

RecordPool PoolBuilder::finish() && {
  if (entries_.empty()) refuse("the reference files hold no usable sequence");
  order_files();
  number_genomes_and_labels();
  auto& records = pool_.catalogue.records;
  records.reserve(entries_.size());
  pool_.spans.reserve(entries_.size());
  for (Entry& entry : entries_) {
    for (const RecordSpan& record_span : entry.spans) pool_.spans.emplace_back(record_span).record = records.size();
    records.push_back(std::move(entry.record));
  }
  return std::move(pool_);
}

}  // namespace

void join_genomes(RecordPool& pool) {
  pool.catalogue.joins_genomes = true;
  const std::vector<Record> records = std::exchange(pool.catalogue.records, {});
  std::vector<std::uint32_t> order(records.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](std::uint32_t i) { return std::pair(records[i].genome, records[i].label_row); });
  std::vector<std::uint32_t> new_place(records.size());
  for (const std::uint32_t old_place : order) {
    new_place[old_place] = pool.catalogue.records.size();
    pool.catalogue.records.push_back(records[old_place]);
  }
  for (RecordSpan& record_span : pool.spans) record_span.record = new_place[record_span.record];
  std::ranges::stable_sort(pool.spans, {}, &RecordSpan::record);
}

RecordPool pool_records(const std::vector<ScannedFile>& files, const PoolOptions& options,
                        const EarlierDatabase* earlier) {
  PoolBuilder builder(options);
  builder.add_scans(files);
  if (earlier != nullptr) builder.add_earlier(*earlier);
  return std::move(builder).finish();
}

}  // namespace ncdseq::database
