#include "pipeline/queries.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <queue>
#include <unordered_map>

#include "ncdseq/runtime/stop.hpp"
#include "ncdseq/sequence/query_files.hpp"
#include "ncdseq/support/hash.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::pipeline {
namespace {

using calls::lengths_of;
using calls::MateLengths;
using sequence::Pairing;

constexpr std::size_t kQueriesInMedian = 10'000;
constexpr runtime::Workload kBeginning{10'000, 300'000};
constexpr std::uint64_t kMaxShards = 1'000'000;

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
  std::size_t count = 0;
  sequence::for_each_query(files, [&](const sequence::Query& query) {
    for (const auto& mate : query.mates) {
      if (!mate.empty()) lengths.push_back(mate.size());
    }
    return ++count < kQueriesInMedian;
  });
  if (lengths.empty()) return std::nullopt;
  std::sort(lengths.begin(), lengths.end());
  return lengths[lengths.size() / 2];
}

QuerySet::QuerySet(const runtime::Farm& farm, Run& run, const QueryOptions& options)
    : workspace_(run.workspace()), options_(options) {
  auto paths = sequence::find_query_files(options.mate_paths, Pairing::kTwoFiles);
  if (paths.size() % 2 != 0) refuse("{}: these do not hold their files in pairs", join(options.mate_paths, ", "));
  files_ = {{}, options.pairing, paths.size() / 2, most_bases_to_read(farm)};
  paths.append_range(sequence::find_query_files(options.paths, options.pairing));
  for (const auto& path : paths) {
    const bool is_pipe = is_stream(path);
    stamps_.push_back(is_pipe ? FileStamp{} : FileStamp::of(path));
    if (!is_pipe) run.watch().add("query", path, stamps_.back());
    const std::string& readable = files_.sources.emplace_back(run.open_input(path)).path;
    run.add_input({"query", path, fingerprint_file(readable)});
  }
  if (files_.pairing == Pairing::kTwoFiles && files_.sources.size() == 1) files_.pairing = Pairing::kInterleaved;
  sequence::check_pairing(files_);
}

std::map<std::string, std::string> QuerySet::settings() const {
  auto settings = files_.settings();
  if (options_.shard) settings["shard"] = fmt::format("{}/{}", options_.shard->index, options_.shard->count);
  if (options_.subsample) {
    settings["subsample"] = std::to_string(*options_.subsample);
    settings["seed"] = std::to_string(options_.seed);
  }
  return settings;
}

void QuerySet::survey(bool all) {
  read_beginning();
  if (all || options_.subsample) read_all();
  if (lengths_.empty()) log::warning("there are no queries in {}: the result is empty", join(options_.paths, ", "));
}

void QuerySet::read_beginning() {
  QueryChunks chunks(files_, workspace_);
  std::vector<MateLengths> seen;
  for (share_seen_ = 0; seen.empty() && chunks.position();) {
    const runtime::Chunk chunk = chunks.cut(kBeginning, runtime::kEndOfInput);
    share_seen_ += chunk.span.share;
    for (std::string_view rest = chunk.description; !rest.empty();) {
      sequence::Portion portion;
      rest = unpack(rest, portion);
      try {
        sequence::parse_portion(files_, portion, [&](sequence::Query&& query) {
          ++lengths_[seen.emplace_back(lengths_of(query))];
          if (examples_.size() < QuerySample::kMostExamples)
            examples_.push_back(query.mates[0].substr(0, QuerySample::kExampleBases));
        });
      } catch (const InputError&) {
        check_lane(files_, portion.extent.lane);
        throw;
      }
    }
  }
  if (!chunks.position()) share_seen_ = 1;
  std::erase(seen, MateLengths{});
  std::ranges::sort(seen, {}, [](MateLengths mates) { return mates[0] + mates[1]; });
  if (!seen.empty()) usual_lengths_ = seen[seen.size() / 2];
}

void QuerySet::read_all() {
  std::priority_queue<std::pair<std::uint64_t, MateLengths>> kept;
  std::unordered_map<std::uint64_t, std::uint64_t> counts;  // A sorted map would take a tenth of the time.
  std::uint64_t number = 0;
  sequence::for_each_query(files_, [&](const sequence::Query& query) {
    if (options_.subsample) {
      const std::uint64_t hash = hash_pair(options_.seed, number);
      if (kept.size() < *options_.subsample || hash < kept.top().first) kept.emplace(hash, lengths_of(query));
      if (kept.size() > *options_.subsample) kept.pop();
    } else {
      ++counts[std::bit_cast<std::uint64_t>(lengths_of(query))];
    }
    if (++number % 4096 == 0) runtime::stop_if_asked();
    return true;
  });
  lengths_.clear();
  share_seen_ = 1;
  for (const auto& [both, count] : counts) lengths_[std::bit_cast<MateLengths>(both)] = count;
  if (options_.subsample) subsample_ = {options_.seed, kept.empty() ? 0 : kept.top().first};
  for (; !kept.empty(); kept.pop()) ++lengths_[kept.top().second];
}

QuerySample QuerySet::sample(const engines::Engine& engine) const {
  QuerySample sample{.is_exact = share_seen_ == 1 && !options_.shard, .examples = examples_};
  for (const auto& [mates, count] : lengths_) sample.add(engine, mates, count);
  constexpr double kLeastShare = 1e-12;
  const double factor =
      1 / std::max(share_seen_, kLeastShare) / static_cast<double>(options_.shard.value_or(Shard{}).count);
  sample.queries = std::llround(factor * static_cast<double>(sample.queries));
  sample.load = sample.load.times(factor);
  return sample;
}

std::set<calls::QueryClass> QuerySet::classes(const engines::Engine& engine) const {
  std::set<calls::QueryClass> classes;
  for (const auto& entry : lengths_) {
    if (const auto query_class = class_of(engine, entry.first)) classes.insert(*query_class);
  }
  return classes;
}

}  // namespace ncdseq::pipeline
