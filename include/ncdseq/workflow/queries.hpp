#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "ncdseq/workflow/run.hpp"

namespace ncdseq::workflow {

/// The median length of the first 10,000 queries, by which `auto` sampling chooses; nothing if all are empty.
std::optional<std::uint64_t> median_length_of(const sequence::QueryFiles& files);

/// A run's queries. They are read once before the long work, which finds any fault in them and sizes the run.
class QuerySet {
 public:
  using Lengths = neighbours::MateLengths;

  /// Adds the files to the run's inputs.
  QuerySet(Run& run, const QueryOptions& options);

  /// The options that decide which queries there are.
  [[nodiscard]] std::map<std::string, std::string> settings() const;

  /// Reads all of the files. The rest needs it.
  void survey();

  /// Of the first 10,000 queries, whatever the subsample and shard.
  [[nodiscard]] std::optional<std::uint64_t> median_length() const { return median_length_; }
  [[nodiscard]] bool is_paired() const { return files_.pairing >= sequence::Pairing::kTwoFiles; }
  [[nodiscard]] std::size_t id_bytes() const { return id_bytes_; }
  /// How many queries have each length, in all shards together.
  [[nodiscard]] const std::map<Lengths, std::uint64_t>& lengths() const { return lengths_; }
  /// Some early queries, to time the scorer on.
  [[nodiscard]] const std::vector<std::string>& examples() const { return examples_; }

  /// This shard's; estimates where there are several.
  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] cluster::Load load(const neighbours::Cutting& cutting) const;

  /// Streams this shard of the subsample. Shards are consecutive runs of queries with about as many bases each.
  bool next(sequence::Query& query);

 private:
  [[nodiscard]] std::uint64_t shard_count() const { return options_.shard ? options_.shard->count : 1; }

  const QueryOptions& options_;
  sequence::QueryFiles files_;
  std::optional<std::uint64_t> median_length_;
  std::size_t id_bytes_ = 1;
  std::map<Lengths, std::uint64_t> lengths_;
  std::vector<std::string> examples_;
  std::uint64_t surveyed_ = 0;
  std::uint64_t largest_kept_hash_ = UINT64_MAX;
  std::uint64_t total_weight_ = 0;

  std::optional<sequence::QueryReader> reader_;
  std::uint64_t read_ = 0;
  std::uint64_t weight_read_ = 0;
};

}  // namespace ncdseq::workflow
