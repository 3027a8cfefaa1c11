#include "pipeline/sample_sheet.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "ncdseq/labels/table.hpp"
#include "ncdseq/sequence/files.hpp"
#include "ncdseq/support/log.hpp"

namespace ncdseq::pipeline {
namespace {

namespace fs = std::filesystem;

// In lower case. After ncdseq's own come those of nf-core's taxprofiler, mag and ampliseq.
constexpr auto kSampleColumns = std::to_array<std::string_view>({"sample", "sampleid"});
/// A column of files, and that of their mates.
constexpr auto kFileColumns = std::to_array<std::array<std::string_view, 2>>({{"r1", "r2"},
                                                                              {"fastq_1", "fastq_2"},
                                                                              {"fasta", ""},
                                                                              {"short_reads_1", "short_reads_2"},
                                                                              {"long_reads", ""},
                                                                              {"forwardreads", "reversereads"}});

struct SheetColumns {
  struct Files {
    std::size_t first;
    std::optional<std::size_t> second;
  };
  std::size_t name = 0;
  std::vector<Files> files;
  std::vector<std::size_t> others;
};

SheetColumns find_columns(const labels::TableReader& table) {
  SheetColumns columns;
  for (const auto& [first, second] : kFileColumns) {
    if (const auto column = table.find(first))
      columns.files.push_back({*column, second.empty() ? std::nullopt : table.find(second)});
  }
  const auto name = table.find(kSampleColumns[0]).or_else([&] { return table.find(kSampleColumns[1]); });
  if (!name || columns.files.empty()) {
    refuse("{}: a sample sheet needs the columns sample and r1, and may have r2; or nf-core's, such as fastq_1",
           table.name());
  }
  columns.name = *name;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const auto takes_it = [&](const SheetColumns::Files& files) {
      return column == files.first || column == files.second;
    };
    if (column != name && std::ranges::none_of(columns.files, takes_it)) columns.others.push_back(column);
  }
  return columns;
}

/// A sheet's relative paths start from the working folder or from the sheet's own; where both would do, that is
/// refused.
std::string locate(const std::string& cell, const labels::TableReader& table) {
  const fs::path beside = fs::path(table.name()).parent_path() / cell;
  const bool here = fs::exists(cell);
  if (here && fs::exists(beside) && !fs::equivalent(cell, beside)) {
    refuse("{}: both {} and {} exist: give a full path", table.place(), cell, beside.string());
  }
  if (!here && !fs::exists(beside)) refuse("{}: there is no file {}", table.place(), cell);
  return here ? cell : beside.string();
}

void add_file(Sample& sample, bool is_mate, const std::string& cell, const labels::TableReader& table) {
  const std::string file = locate(cell, table);
  for (const auto* paths : {&sample.mate_paths, &sample.single_paths}) {
    for (const auto& earlier : *paths) {
      std::error_code ignored;
      if (earlier == file || fs::equivalent(earlier, file, ignored))
        refuse("{}: sample {} has one file twice: {} and {}", table.place(), sample.name, earlier, file);
    }
  }
  (is_mate ? sample.mate_paths : sample.single_paths).push_back(file);
}

void add_row(Sample& sample, const SheetColumns& columns, const std::vector<std::string>& cells,
             const labels::TableReader& table) {
  bool has_file = false;
  for (const auto& [first, second] : columns.files) {
    const bool is_paired = second && !labels::is_unknown(cells[*second]);
    if (labels::is_unknown(cells[first]) && is_paired)
      refuse("{}: sample {} has no {}", table.place(), sample.name, table.header()[first]);
    if (labels::is_unknown(cells[first])) continue;
    has_file = true;
    add_file(sample, is_paired, cells[first], table);
    if (is_paired) add_file(sample, is_paired, cells[*second], table);
  }
  if (!has_file) refuse("{}: sample {} has no {}", table.place(), sample.name, table.header()[columns.files[0].first]);
}

/// Reads in a column that is passed over would be lost, and a second mate's would leave the first single.
void refuse_stray_reads(const std::string& cell, const std::string& column, const labels::TableReader& table) {
  if (!sequence::has_sequence_suffix(cell)) return;
  refuse(
      "{}: the unknown column '{}' holds the sequence file {}. Name it r2 if it holds second mates, or else remove it",
      table.place(), column, cell);
}

}  // namespace

std::vector<Sample> read_sheet(const std::string& path) {
  labels::TableReader table(path);
  const SheetColumns columns = find_columns(table);
  std::vector<Sample> samples;
  for (std::vector<std::string> cells; table.next(cells);) {
    for (const std::size_t column : columns.others) refuse_stray_reads(cells[column], table.header()[column], table);
    const std::string& name = cells[columns.name];
    if (name.empty() || name[0] == '.' || name.contains('/')) {
      refuse("{}: '{}' cannot name a sample, since it becomes a file's name", table.place(), name);
    }
    auto sample = std::ranges::find(samples, name, &Sample::name);
    if (sample == samples.end()) sample = samples.insert(sample, {name});
    try {
      add_row(*sample, columns, cells, table);
    } catch (const InputError& fault) {
      if (sample->fault.empty()) sample->fault = fault.what();
    }
  }
  if (samples.empty()) refuse("{}: the sheet lists no sample", path);
  Examples unread;
  for (const std::size_t column : columns.others) unread.add(fmt::format("'{}'", table.header()[column]));
  if (unread.count() > 0) log::note("{}: only the samples' names and files are read, and not {}", path, unread.list());
  return samples;
}

}  // namespace ncdseq::pipeline
