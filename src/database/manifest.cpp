#include "ncdseq/database/manifest.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "ncdseq/labels/table.hpp"
#include "ncdseq/sequence/files.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::database {
namespace {

/// Finds a manifest's records among fresh scans, where each record is one record span. Files may have moved since.
class RecordFinder {
 public:
  explicit RecordFinder(const RecordPool& pool) : pool_(pool) {
    const auto earlier = count_earlier_namesakes(pool.catalogue);
    const auto& records = pool.catalogue.records;
    for (std::uint32_t i = 0; i < records.size(); ++i) by_id_.emplace(pack(earlier[i]) + tidied(records[i].id), i);
  }

  Pick find(const std::string& place, const std::string& file, const std::string& id, std::uint32_t namesakes,
            Range span) const {
    std::map<int, std::vector<std::uint32_t>> by_likeness;
    for (auto [entry, end] = by_id_.equal_range(pack(namesakes) + tidied(id)); entry != end; ++entry) {
      by_likeness[unlikeness(pool_.catalogue.records[entry->second].file, file)].push_back(entry->second);
    }
    if (by_likeness.empty() || by_likeness.begin()->second.size() > 1) {
      refuse("{}: record {} of {} is not among the references", place, id, file);
    }
    const std::uint32_t record = by_likeness.begin()->second[0];
    const RecordSpan& record_span = pool_.spans[record];
    if (span.begin >= span.end || span.end > record_span.span.end) {
      refuse("{}: {}-{} is not within record {}, of {} bases", place, span.begin, span.end, id, record_span.span.end);
    }
    if (span != record_span.span &&
        !runs_in(pool_.packed_files[record_span.packed_file].odd, record_span.in_packed_file(span)).empty()) {
      refuse("{}: {}-{} of record {} holds letters other than A, C, G and T", place, span.begin, span.end, id);
    }
    return {record, static_cast<std::uint32_t>(span.begin), static_cast<std::uint32_t>(span.size()), 1};
  }

 private:
  /// A table holds a path as `tidied` gives it.
  [[nodiscard]] int unlikeness(std::uint32_t file, const std::string& listed) const {
    const std::string& path = pool_.catalogue.files[file].path;
    if (path == listed) return 0;
    if (tidied(path) == listed) return 1;
    return tidied(sequence::file_stem(path)) == tidied(sequence::file_stem(listed)) ? 2 : 3;
  }

  const RecordPool& pool_;
  std::unordered_multimap<std::string, std::uint32_t> by_id_;
};

void put_in_order(std::vector<Pick>& picks) {
  const auto key = [](const Pick& pick) { return std::pair(pick.record_span, pick.start); };
  std::sort(picks.begin(), picks.end(), [&](auto& a, auto& b) { return key(a) < key(b); });
  picks.erase(std::unique(picks.begin(), picks.end(), [&](auto& a, auto& b) { return key(a) == key(b); }), picks.end());
}

/// ReferenceNames numbers a record id that recurs in one file.
std::uint32_t namesakes_in(std::string_view reference, const std::string& id) {
  const std::size_t mark = reference.rfind(id + '#');
  if (mark == std::string_view::npos) return 0;
  return parse_number<std::uint32_t>(split(reference.substr(mark + id.size() + 1), ':')[0]).value_or(1) - 1;
}

/// A table does not say how it was drawn, yet a balanced database supports fewer calls: tell that from the counts.
void infer_sampling(const RecordPool& pool, const std::string& name, std::optional<std::size_t> column, Draw& draw) {
  Sampling& sampling = draw.sampling;
  sampling.from_table = true;
  const labels::Labels& labels = pool.catalogue.labels;
  if (column) sampling.rank = labels.columns[*column];
  sampling.mode = Mode::kWhole;
  const auto is_whole = [&](const Pick& pick) { return pick.span() == pool.spans[pick.record_span].span; };
  if (std::all_of(draw.picks.begin(), draw.picks.end(), is_whole)) return;

  sampling.fragment_length = draw.picks[0].length;
  std::map<labels::TaxonId, std::pair<std::uint64_t, std::uint64_t>> drawn_and_available;
  const auto counts = [&](const Pick& pick) -> auto& {
    return drawn_and_available[column ? labels.row(pool.catalogue.records[pick.record_span].label_row)[*column] : 0];
  };
  std::uint64_t most = 0;
  bool on_grid = true;
  for (const Pick& pick : draw.picks) {
    if (pick.length != sampling.fragment_length) refuse("{}: its fragments differ in length", name);
    most = std::max(most, ++counts(pick).first);
    on_grid &= pick.start % pick.length == 0;
  }
  auto fragments = all_fragments(pool, sampling.fragment_length);
  for (const Pick& pick : fragments) counts(pick).second += pick.count;
  bool complete = on_grid;
  bool balanced = column.has_value() && drawn_and_available.size() > 1;
  for (const auto& [taxon, count] : drawn_and_available) {
    complete &= count.first == count.second;
    balanced &= count.first == (taxon == labels::kNone ? 0 : std::min(most, count.second));
  }
  sampling.mode = complete ? Mode::kFragments : balanced ? Mode::kBalanced : Mode::kProportional;
  if (complete) draw.picks = std::move(fragments);
}

}  // namespace

Draw redraw_from_table(const RecordPool& pool, const sequence::Source& source) {
  labels::TableReader table(source);
  const auto column = [&](const char* name) {
    const auto found = table.find(name);
    if (!found)
      refuse("{}: a manifest needs the column '{}', as export --format manifest writes it", source.name, name);
    return *found;
  };
  const std::array columns{column("reference"), column("file"), column("record"),
                           column("start"),     column("end"),  column("class")};
  const RecordFinder finder(pool);
  const labels::Labels& labels = pool.catalogue.labels;
  std::vector<bool> names_the_classes(labels.columns.size(), true);
  bool has_classes = false;
  Draw draw;
  for (std::vector<std::string> cells; table.next(cells);) {
    const std::string& id = cells[columns[2]];
    const auto start = labels::whole_number(cells[columns[3]]);
    const auto end = labels::whole_number(cells[columns[4]]);
    if (id.empty() && (cells[columns[1]].empty() || !start)) {
      refuse("{}: this row names no record: a manifest has a row for each reference, and no totals", table.place());
    }
    if (!start || !end) refuse("{}: start and end must be whole numbers", table.place());
    const Pick& pick = draw.picks.emplace_back(
        finder.find(table.place(), cells[columns[1]], id, namesakes_in(cells[columns[0]], id), {*start, *end}));
    const auto row = labels.row(pool.catalogue.records[pick.record_span].label_row);
    has_classes |= !labels::is_unknown(cells[columns[5]]);
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (labels.name(row[i]) != cells[columns[5]]) names_the_classes[i] = false;
    }
  }
  if (draw.picks.empty()) refuse("{}: the manifest lists no reference", source.name);
  put_in_order(draw.picks);
  const std::size_t first =
      std::find(names_the_classes.begin(), names_the_classes.end(), true) - names_the_classes.begin();
  if (has_classes && first == labels.columns.size()) {
    log::warning("{}: its classes match no label column, so it is not taken for a balanced sample", source.name);
  }
  infer_sampling(pool, source.name, first < labels.columns.size() ? std::optional(first) : std::nullopt, draw);
  return draw;
}

Draw redraw_from_catalogue(const RecordPool& pool, const Catalogue& listed, const std::string& name) {
  const RecordFinder finder(pool);
  const auto earlier = count_earlier_namesakes(listed);
  Draw draw{listed.sampling, {}};
  if (listed.sampling.mode == Mode::kBalanced) {
    draw.sampling.rank =
        pool.catalogue.labels.columns[pool.catalogue.labels.require_column(listed.sampling.rank, "--rank")];
  }
  for (const Segment& segment : listed.segments) {
    const Record& record = listed.records[segment.record];
    const std::string& file = listed.files[record.file].path;
    Pick pick =
        finder.find(name, file, record.id, earlier[segment.record], {segment.start, segment.start + segment.length});
    if (pool.catalogue.records[pick.record_span].digest != record.digest) {
      refuse("{}: record {} of {} has changed since the manifest was drawn", name, record.id, file);
    }
    pick.count = segment.count;
    draw.picks.push_back(pick);
  }
  put_in_order(draw.picks);
  return draw;
}

}  // namespace ncdseq::database
