#include "ncdseq/sequence/query_reader.hpp"

#include <algorithm>

#include "ncdseq/support/file.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::sequence {
namespace {

/// The id that two mates share, or nothing if they are not mates.
std::optional<std::string_view> pair_id(std::string_view first, std::string_view second) {
  const auto stem = [](std::string_view id) { return id.substr(0, id.size() - 2); };
  const auto bare = [&](std::string_view id) { return id.ends_with("/1") || id.ends_with("/2") ? stem(id) : id; };
  if (bare(first) == bare(second)) return bare(first);
  // fastq-dump --readids
  if (first.ends_with(".1") && second.ends_with(".2") && stem(first) == stem(second)) return stem(first);
  return std::nullopt;
}

bool marked_as_mates(const Record& first, const Record& second) {
  const auto marked = [](const Record& record, const std::string& mate) {
    return record.id.ends_with("/" + mate) || record.description.ends_with("/" + mate) ||
           record.description.starts_with(mate + ":");
  };
  return pair_id(first.id, second.id) && marked(first, "1") && marked(second, "2");
}

bool named_as_mates(const std::string& first, const std::string& second) {
  const auto [a, b] = std::mismatch(first.begin(), first.end(), second.begin(), second.end());
  return a != first.begin() && a != first.end() && b != second.end() && *a == '1' && *b == '2' &&
         std::string_view("Rr_.").contains(a[-1]);
}

void pass_over(std::string_view /*bases*/) {}

bool look_like_mates(const Source& first, const Source& second) {
  Reader a(first);
  Reader b(second);
  a.divert_long_records(pass_over);
  b.divert_long_records(pass_over);
  Record x;
  Record y;
  if (!a.next(x) || !b.next(y) || !pair_id(x.id, y.id)) return false;
  // Simulated samples often share their ids, so equal ids alone prove little.
  return marked_as_mates(x, y) || named_as_mates(base_name(first.name), base_name(second.name)) ||
         (a.is_fastq() && x.bases != y.bases);
}

bool looks_interleaved(const Source& source) {
  Reader reader(source);
  reader.divert_long_records(pass_over);
  Record first;
  Record second;
  return reader.next(first) && reader.next(second) &&
         (marked_as_mates(first, second) || marked_as_mates(second, first));
}

}  // namespace

QueryFiles::Settings QueryFiles::settings() const {
  Settings settings;
  if (pairing == Pairing::kTwoFiles) settings["paired"] = "true";
  if (pairing == Pairing::kInterleaved) settings["interleaved"] = "true";
  if (leading_pairs > 0) settings["paired-lanes"] = std::to_string(leading_pairs);
  return settings;
}

QueryFiles QueryFiles::paired_as(const Settings& settings, std::vector<Source> sources) {
  QueryFiles files{std::move(sources), Pairing::kSingle};
  if (settings.contains("paired")) files.pairing = Pairing::kTwoFiles;
  if (settings.contains("interleaved")) files.pairing = Pairing::kInterleaved;
  if (const auto lanes = settings.find("paired-lanes"); lanes != settings.end())
    files.leading_pairs = std::min(parse_number<std::size_t>(lanes->second).value_or(0), files.sources.size() / 2);
  return files;
}

void check_pairing(const QueryFiles& files) {
  const auto sources = std::span(files.sources).subspan(2 * files.leading_pairs);
  if (files.pairing == Pairing::kTwoFiles && sources.size() % 2 != 0) {
    refuse("--paired takes files two by two (R1 R2 ...), and {} were given", sources.size());
  }
  if (files.pairing != Pairing::kUnstated) return;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (i > 0 && look_like_mates(sources[i - 1], sources[i])) {
      refuse("{} and {} look like mates: add --paired, or --unpaired to classify each read alone", sources[i - 1].name,
             sources[i].name);
    }
    if (looks_interleaved(sources[i])) {
      refuse("{} looks like interleaved mates: add --paired, or --unpaired to classify each read alone",
             sources[i].name);
    }
  }
}

void for_each_query(const QueryFiles& files, const std::function<bool(const Query&)>& visit) {
  Query query;
  for (std::size_t lane = 0; lane < files.lane_count(); ++lane) {
    for (LaneReader reader(files, lane); reader.next(query);) {
      if (!visit(query)) return;
    }
  }
}

LaneReader::LaneReader(const QueryFiles& files, std::size_t lane, std::vector<Input::Text> texts)
    : is_paired_(files.has_mates(lane)), file_(files.first_file_of(lane)) {
  for (const Source& source : files.lane(lane)) {
    if (texts.empty()) {
      readers_.emplace_back(source);
    } else {
      readers_.emplace_back(source.name, std::move(texts[readers_.size()]));
    }
    readers_.back().limit_bases(files.most_bases);
  }
}

void LaneReader::divert_long_records(const std::function<void(std::string_view)>& take) {
  for (Reader& reader : readers_) reader.divert_long_records(take);
}

bool LaneReader::next(Query& query) {
  Reader& first = readers_.front();
  Reader& mates = readers_.back();
  const bool found = first.next(record_);
  if (is_paired_ && mates.next(mate_) != found) {
    const Reader& longer = found ? first : mates;
    refuse("{}: record {} ({}) has no mate: {} ends before it", longer.name(), longer.records_read(),
           (found ? record_ : mate_).id, (found ? mates : first).name());
  }
  if (!found) return false;
  const auto id = is_paired_ ? pair_id(record_.id, mate_.id) : std::optional<std::string_view>(record_.id);
  if (!id) {
    refuse("{}: record {} ({}): mates are out of step: its mate in {} is {}", first.name(),
           first.records_read() - (&first == &mates ? 1 : 0), record_.id, mates.name(), mate_.id);
  }
  query.id = *id;
  query.file = file_;
  query.mates.resize(is_paired_ ? 2 : 1);
  query.mates[0].swap(record_.bases);
  if (is_paired_) query.mates[1].swap(mate_.bases);
  return true;
}

}  // namespace ncdseq::sequence
