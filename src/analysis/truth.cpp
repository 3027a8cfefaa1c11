#include "ncdseq/analysis/truth.hpp"

#include "ncdseq/labels/table_keys.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::analysis {
namespace {

constexpr std::uint32_t kNoEntry = LabelIndex::kNoEntry;
/// Marks a repeated id whose lines all agree, so that any number of queries may have it.
constexpr std::uint32_t kAnyEntry = kNoEntry - 1;

}  // namespace

void TruthMatcher::start(std::string queries_name) {
  queries_name_ = std::move(queries_name);
  taken_.assign(truth_.entries().size(), false);
  file_keys_.clear();
  keys_name_files_ = false;
  next_of_id_.clear();
  matched_ = 0;
  unmatched_ = {};
}

bool TruthMatcher::namesakes_agree(std::uint32_t entry) const {
  const auto& entries = truth_.entries();
  for (std::uint32_t other = entry; other != kNoEntry; other = entries[other].next_namesake) {
    if (entries[other].row != entries[entry].row) return false;
  }
  return true;
}

std::optional<std::uint32_t> TruthMatcher::take(std::string_view id) {
  const auto& entries = truth_.entries();
  std::uint32_t entry = truth_.find(id);
  if (entry == kNoEntry) return std::nullopt;
  if (entries[entry].next_namesake != kNoEntry) {
    const auto [found, is_new] = next_of_id_.try_emplace(entry, entry);
    std::uint32_t& next = found->second;
    if (is_new && namesakes_agree(entry)) {
      next = kAnyEntry;
      for (std::uint32_t other = entry; other != kNoEntry; other = entries[other].next_namesake) taken_[other] = true;
    }
    if (next == kNoEntry)
      refuse("{}: '{}' has rows with different labels, and more queries than rows", truth_.name(), id);
    if (next != kAnyEntry) entry = std::exchange(next, entries[next].next_namesake);
  }
  taken_[entry] = true;
  return entries[entry].row;
}

void TruthMatcher::match_files(const store::ResultReader& result) {
  labels::KeyCensus census([this](std::string_view key) -> std::optional<std::uint64_t> {
    const std::uint32_t entry = truth_.find(key);
    if (entry == kNoEntry) return std::nullopt;
    return truth_.entries()[entry].row;
  });
  bool may_conflict = false;
  for (const auto& file : result.query_files()) {
    auto keys = labels::file_keys(file.path);
    std::erase_if(keys, [&](const std::string& key) { return truth_.find(key) == kNoEntry; });
    file_keys_.push_back(keys.empty() ? "" : keys[0]);
    // A key with rows that differ is the id of several queries.
    std::erase_if(keys, [&](const std::string& key) { return !namesakes_agree(truth_.find(key)); });
    may_conflict |= !keys.empty();
    census.add_file(file.path, keys);
  }
  if (!may_conflict) return;
  result.for_each({.hits = false, .calls = false}, [&](const calls::Rows& rows) {
    for (std::size_t query = 0; query < rows.size(); ++query) census.add_record(rows.files[query], rows.ids[query]);
  });
  keys_name_files_ = census.keys_name_files(truth_.name());
}

std::optional<std::uint32_t> TruthMatcher::take_by_id(const std::string& id) {
  auto row = take(id);
  if (!row) {
    row = take(id + "/1");
    if (row) take(id + "/2");
  }
  if (!row && (id.ends_with("/1") || id.ends_with("/2"))) row = take(id.substr(0, id.size() - 2));
  return row;
}

std::optional<std::uint32_t> TruthMatcher::match(const std::string& id, std::optional<std::size_t> file) {
  const std::string_view file_key = file ? file_keys_[*file] : std::string_view();
  auto row = keys_name_files_ ? std::nullopt : take_by_id(id);
  // In a file that has a row, a bare number is a contig's and no taxid.
  if (!row && (file_key.empty() || !parse_number<std::uint32_t>(id))) row = truth_.row_of_taxid(id);
  if (!row && !file_key.empty()) row = take(file_key);
  if (row) {
    ++matched_;
  } else {
    unmatched_.add(id);
  }
  return row;
}

std::vector<std::uint32_t> TruthMatcher::rows_left() const {
  std::vector<std::uint32_t> rows;
  for (std::size_t entry = 0; entry < taken_.size(); ++entry) {
    if (!taken_[entry]) rows.push_back(truth_.entries()[entry].row);
  }
  return rows;
}

void TruthMatcher::report(std::string_view fate_of_rest) {
  for (const auto& [first, next] : next_of_id_) {
    if (next != kNoEntry && next != kAnyEntry) {
      refuse("{}: '{}' has rows with different labels, and fewer queries than rows", truth_.name(),
             truth_.describe(first));
    }
  }
  Examples left;
  for (std::size_t entry = 0; entry < taken_.size(); ++entry) {
    if (!taken_[entry]) left.add(truth_.describe(entry));
  }
  if (matched_ == 0 && unmatched_.count() > 0) {
    const std::string its_ids = fmt::format("; its {} ids are {}", with_commas(left.count()), left.list());
    refuse("{} matches none of the {} queries of {}, which are {}{}", truth_.name(), with_commas(unmatched_.count()),
           queries_name_, unmatched_.list(), left.count() > 0 ? its_ids : "");
  }
  const std::array<std::uint64_t, 3> counts{matched_, unmatched_.count(), left.count()};
  if (std::exchange(reported_counts_, counts) == counts) return;
  if (unmatched_.count() > 0) {
    log::warning("{} of the {} queries of {} are not in {}, and are not scored: {}", with_commas(unmatched_.count()),
                 with_commas(matched_ + unmatched_.count()), queries_name_, truth_.name(), unmatched_.list());
  }
  if (left.count() > 0) {
    log::warning("{} of the {} rows of {} match no query of {}, and {}: {}", with_commas(left.count()),
                 with_commas(taken_.size()), truth_.name(), queries_name_, fate_of_rest, left.list());
  }
}

}  // namespace ncdseq::analysis
