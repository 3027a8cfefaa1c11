#include "pipeline/sample_sheet.hpp"

#include <algorithm>
#include <filesystem>

#include "ncdseq/labels/table.hpp"
#include "ncdseq/sequence/files.hpp"
#include "ncdseq/support/log.hpp"

namespace ncdseq::pipeline {
namespace {

namespace fs = std::filesystem;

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

void add_file(Sample& sample, const std::string& file, const labels::TableReader& table) {
  for (const auto& earlier : sample.paths) {
    std::error_code ignored;
    if (earlier == file || fs::equivalent(earlier, file, ignored))
      refuse("{}: sample {} has one file twice: {} and {}", table.place(), sample.name, earlier, file);
  }
  sample.paths.push_back(file);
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
  const auto name_column = table.find("sample");
  const auto first_column = table.find("r1");
  const auto second_column = table.find("r2");
  if (!name_column || !first_column)
    refuse("{}: a sample sheet needs the columns sample and r1, and may have r2", path);
  std::vector<std::size_t> unknown_columns;
  Examples unknown_names;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    if (column == name_column || column == first_column || column == second_column) continue;
    unknown_columns.push_back(column);
    unknown_names.add(fmt::format("'{}'", table.header()[column]));
  }
  std::vector<Sample> samples;
  for (std::vector<std::string> cells; table.next(cells);) {
    for (const std::size_t column : unknown_columns) refuse_stray_reads(cells[column], table.header()[column], table);
    const std::string& name = cells[*name_column];
    if (name.empty() || name[0] == '.' || name.contains('/')) {
      refuse("{}: '{}' cannot name a sample, since it becomes a file's name", table.place(), name);
    }
    if (cells[*first_column].empty()) refuse("{}: sample {} has no r1", table.place(), name);
    const bool paired = second_column && !labels::is_unknown(cells[*second_column]);
    auto sample = std::find_if(samples.begin(), samples.end(), [&](const Sample& known) { return known.name == name; });
    if (sample == samples.end()) sample = samples.insert(sample, {name, {}, paired});
    if (sample->paired != paired) refuse("{}: sample {} mixes paired and single lanes", table.place(), name);
    add_file(*sample, locate(cells[*first_column], table), table);
    if (paired) add_file(*sample, locate(cells[*second_column], table), table);
  }
  if (samples.empty()) refuse("{}: the sheet lists no sample", path);
  if (unknown_names.count() > 0)
    log::note("{}: only sample, r1 and r2 are read, and not {}", path, unknown_names.list());
  return samples;
}

}  // namespace ncdseq::pipeline
