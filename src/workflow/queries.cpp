#include "ncdseq/workflow/queries.hpp"

#include <algorithm>
#include <queue>
#include <unordered_map>

#include "ncdseq/cluster/stop.hpp"
#include "ncdseq/sequence/query_files.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"
#include "ncdseq/workflow/plan.hpp"

namespace ncdseq::workflow {
namespace {

using neighbours::lengths_of;
using sequence::Pairing;

constexpr std::size_t kQueriesInMedian = 10'000;
constexpr std::uint64_t kMaxShards = 1'000'000;

std::uint64_t weight_of(QuerySet::Lengths lengths) { return std::uint64_t{lengths.first} + lengths.second + 1; }

}  // namespace

Shard Shard::parse(std::string_view text) {
  const auto parts = split(text, '/');
  const auto number = [&](std::size_t part) { return parse_number<std::uint64_t>(parts[part]).value_or(0); };
  const Shard shard{number(0), parts.size() == 2 ? number(1) : 0};
  if (shard.index < 1 || shard.index > shard.count || shard.count > kMaxShards) {
    refuse("--shard {}: give I/N, with I from 1 to N and N at most {}", text, with_commas(kMaxShards));
  }
  return shard;
}

std::optional<std::uint64_t> median_length_of(const sequence::QueryFiles& files) {
  std::vector<std::uint64_t> lengths;
  sequence::QueryReader reader(files);
  sequence::Query query;
  for (std::size_t count = 0; count < kQueriesInMedian && reader.next(query); ++count) {
    for (const auto& mate : query.mates) {
      if (!mate.empty()) lengths.push_back(mate.size());
    }
  }
  if (lengths.empty()) return std::nullopt;
  std::sort(lengths.begin(), lengths.end());
  return lengths[lengths.size() / 2];
}

QuerySet::QuerySet(Run& run, const QueryOptions& options) : options_(options), files_{{}, options.pairing} {
  for (const auto& path : sequence::find_query_files(options.paths, options.pairing)) {
    if (!is_stream(path)) run.watch().add("query", path);
    files_.sources.push_back(run.add_input("query", path));
  }
  if (files_.pairing == Pairing::kTwoFiles && files_.sources.size() == 1) files_.pairing = Pairing::kInterleaved;
  sequence::check_pairing(files_);
  median_length_ = median_length_of(files_);
}

std::map<std::string, std::string> QuerySet::settings() const {
  std::map<std::string, std::string> settings;
  if (files_.pairing == Pairing::kTwoFiles) settings["paired"] = "true";
  if (files_.pairing == Pairing::kInterleaved) settings["interleaved"] = "true";
  if (options_.shard) settings["shard"] = fmt::format("{}/{}", options_.shard->index, options_.shard->count);
  if (options_.subsample) {
    settings["subsample"] = std::to_string(*options_.subsample);
    settings["seed"] = std::to_string(options_.seed);
  }
  return settings;
}

void QuerySet::survey() {
  std::priority_queue<std::pair<std::uint64_t, Lengths>> kept;  // The subsample: the queries with the smallest hashes.
  std::unordered_map<std::uint64_t, std::uint64_t> counts;      // A sorted map would take a tenth of the time.
  sequence::QueryReader reader(files_);
  for (sequence::Query query; reader.next(query); ++surveyed_) {
    id_bytes_ = std::max(id_bytes_, query.id.size());
    if (examples_.size() < Planner::kExamples && !query.mates[0].empty())
      examples_.push_back(query.mates[0].substr(0, Planner::kExampleBases));
    if (options_.subsample) {
      const std::uint64_t hash = hash_pair(options_.seed, surveyed_);
      if (kept.size() < *options_.subsample || hash < kept.top().first) kept.emplace(hash, lengths_of(query));
      if (kept.size() > *options_.subsample) kept.pop();
    } else {
      const auto [first, second] = lengths_of(query);
      ++counts[std::uint64_t{second} << 32 | first];
    }
    if (surveyed_ % 4096 == 0) cluster::stop_if_asked();
  }
  for (const auto& [both, count] : counts) lengths_[Lengths(both & UINT32_MAX, both >> 32)] = count;
  if (!kept.empty()) largest_kept_hash_ = kept.top().first;
  for (; !kept.empty(); kept.pop()) ++lengths_[kept.top().second];
  for (const auto& [lengths, count] : lengths_) total_weight_ += weight_of(lengths) * count;
  if (surveyed_ == 0) log::warning("there are no queries in {}: the result is empty", join(options_.paths, ", "));
}

std::uint64_t QuerySet::count() const {
  return (std::min(surveyed_, options_.subsample.value_or(surveyed_)) + shard_count() - 1) / shard_count();
}

cluster::Load QuerySet::load(const neighbours::Cutting& cutting) const {
  cluster::Load all;
  for (const auto& [lengths, count] : lengths_) all.add(cutting, lengths, count);
  return {(all.pieces + shard_count() - 1) / shard_count(), all.bases / shard_count()};
}

bool QuerySet::next(sequence::Query& query) {
  if (!reader_) reader_.emplace(files_);
  const Shard shard = options_.shard.value_or(Shard{});
  const auto boundary = [&](std::uint64_t shards_before) {
    return total_weight_ / shard.count * shards_before +
           (total_weight_ % shard.count * shards_before + shard.count - 1) / shard.count;
  };
  while (shard.index == shard.count || weight_read_ < boundary(shard.index)) {
    if (!reader_->next(query)) {
      if (read_ != surveyed_ || weight_read_ != total_weight_) refuse("the query files changed during the run");
      break;
    }
    if (hash_pair(options_.seed, read_++) > largest_kept_hash_) continue;
    if (std::exchange(weight_read_, weight_read_ + weight_of(lengths_of(query))) >= boundary(shard.index - 1))
      return true;
  }
  return false;
}

}  // namespace ncdseq::workflow
