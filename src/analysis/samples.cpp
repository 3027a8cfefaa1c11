#include "ncdseq/analysis/samples.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "ncdseq/labels/table.hpp"
#include "ncdseq/store/biom.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::analysis {
namespace {

constexpr std::string_view kSizeTag = ";size=";

/// Each file's name without .h5, or its path where two names would be the same.
std::vector<std::string> names_from_paths(const std::vector<std::string>& paths) {
  const auto without_suffix = [](const std::string& path) {
    return on_one_line(path.ends_with(".h5") ? path.substr(0, path.size() - 3) : path);
  };
  std::map<std::string, std::size_t> uses;
  for (const auto& path : paths) ++uses[base_name(without_suffix(path))];
  std::vector<std::string> names;
  for (const auto& path : paths) {
    const std::string name = base_name(without_suffix(path));
    const std::string unique = uses[name] > 1 ? without_suffix(path) : name;
    if (std::ranges::contains(names, unique)) refuse("{}: it is given twice", path);
    names.push_back(unique);
  }
  return names;
}

store::BiomTable read_feature_table(const std::string& path) {
  if (!is_stream(path) && store::is_hdf5(path)) return store::read_biom(path);
  labels::TableReader reader(path);
  store::BiomTable table{{reader.header().begin() + 1, reader.header().end()}, {}};
  if (lower_case(table.samples.back()) == "taxonomy") table.samples.pop_back();
  for (std::vector<std::string> cells; reader.next(cells);) {
    auto& feature = table.observations.emplace_back(store::BiomTable::Observation{cells[0], {}, {}});
    for (std::size_t sample = 0; sample < table.samples.size(); ++sample) {
      const auto reads = labels::whole_number(cells[sample + 1]);
      if (!reads)
        refuse("{}: '{:.40}' under {} is not a number of reads", reader.place(), cells[sample + 1],
               table.samples[sample]);
      if (*reads > 0) feature.counts[sample] = *reads;
    }
  }
  return table;
}

/// Otherwise reads would be lost, or counted twice.
void require_one_query_each(const store::BiomTable& table, const std::string& path, const store::ResultReader& result) {
  std::unordered_map<std::string_view, std::size_t> queries;
  for (const auto& feature : table.observations) {
    if (!queries.emplace(feature_id(feature.id), 0).second) refuse("{}: feature {} has two rows", path, feature.id);
  }
  result.for_each({.hits = false, .calls = false}, [&](const calls::Rows& rows) {
    for (const std::string& id : rows.ids) {
      if (const auto found = queries.find(feature_id(id)); found != queries.end() && ++found->second > 1)
        refuse("{}: feature {} is the id of two queries in {}", path, found->first, result.path());
    }
  });
  Examples missing;
  for (const auto& feature : table.observations) {
    if (queries[feature_id(feature.id)] == 0) missing.add(feature.id);
  }
  if (missing.count() > 0) {
    refuse(
        "{}: {} features are no queries of {}: {}. The table needs a row for each feature, and a column for each "
        "sample",
        path, with_commas(missing.count()), result.path(), missing.list());
  }
}

void for_each_column(const SampleSources& sources, const std::function<void(const Sample&)>& visit) {
  if (sources.paths.size() > 1 || !sources.names.empty())
    refuse("--feature-table names the samples of one result: give that result alone, without --sample");
  const auto result = std::make_shared<store::ResultReader>(sources.paths[0]);
  const store::BiomTable table = read_feature_table(sources.feature_table);
  const std::set<std::string> names(table.samples.begin(), table.samples.end());
  if (names.empty() || names.size() < table.samples.size())
    refuse("{}: it needs a column for each sample, with a name of its own", sources.feature_table);
  require_one_query_each(table, sources.feature_table, *result);
  for (std::size_t column = 0; column < table.samples.size(); ++column) {
    std::unordered_map<std::string, std::uint64_t> reads;
    for (const auto& feature : table.observations) {
      if (feature.counts.contains(column)) reads.emplace(feature_id(feature.id), feature.counts.at(column));
    }
    visit({table.samples[column], result, std::move(reads)});
  }
}

}  // namespace

std::optional<std::uint64_t> size_in(std::string_view id) {
  const std::size_t tag = id.find(kSizeTag);
  if (tag == std::string_view::npos) return std::nullopt;
  id.remove_prefix(tag + kSizeTag.size());
  return parse_number<std::uint32_t>(id.substr(0, id.find(';')));
}

std::string_view feature_id(std::string_view id) { return size_in(id) ? id.substr(0, id.find(';')) : id; }

std::uint64_t Sample::reads_of(const std::string& id) const {
  if (!feature_reads) return size_in(id).value_or(1);
  const auto found = feature_reads->find(std::string(feature_id(id)));
  return found == feature_reads->end() ? 0 : found->second;
}

void for_each_sample(const SampleSources& sources, const std::function<void(const Sample&)>& visit) {
  if (!sources.feature_table.empty()) return for_each_column(sources, visit);
  const std::set<std::string> given(sources.names.begin(), sources.names.end());
  if (!given.empty() && (given.size() != sources.paths.size() || given.size() != sources.names.size()))
    refuse("--sample: give {} different names, one for each file", sources.paths.size());
  const std::vector<std::string> names = given.empty() ? names_from_paths(sources.paths) : sources.names;
  for (std::size_t i = 0; i < names.size(); ++i)
    visit({names[i], std::make_shared<store::ResultReader>(sources.paths[i])});
}

}  // namespace ncdseq::analysis
