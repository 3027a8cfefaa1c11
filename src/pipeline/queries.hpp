#pragma once

#include <set>

#include "pipeline/plan.hpp"
#include "pipeline/query_chunks.hpp"

namespace ncdseq::pipeline {

/// The median length of the first 10,000 queries, by which `auto` chooses; nothing if all are empty.
std::optional<std::uint64_t> median_length_of(const sequence::QueryFiles& files);

/// A run's queries. Only their beginning is read before they are scored, which is enough to size the run.
class QuerySet {
 public:
  /// Adds the files to the run's inputs, by their fingerprints.
  QuerySet(const runtime::Farm& farm, Run& run, const QueryOptions& options);

  /// The options that decide which queries there are.
  [[nodiscard]] std::map<std::string, std::string> settings() const;
  [[nodiscard]] const sequence::QueryFiles& files() const { return files_; }
  [[nodiscard]] const QueryOptions& options() const { return options_; }
  /// Of the files as the run found them. They are all 0 for a pipe.
  [[nodiscard]] const std::vector<FileStamp>& stamps() const { return stamps_; }

  /// Reads the beginning or, for `all` or a subsample, everything. The rest needs it.
  void survey(bool all);
  /// Of the query of median length at the beginning, whatever the subsample and shard.
  [[nodiscard]] calls::MateLengths usual_lengths() const { return usual_lengths_; }
  /// Refuses from now on a record that is longer.
  void limit_bases(std::uint64_t most) { files_.most_bases = most; }
  /// This shard's.
  [[nodiscard]] QuerySample sample(const engines::Engine& engine) const;
  /// Those that were seen.
  [[nodiscard]] std::set<calls::QueryClass> classes(const engines::Engine& engine) const;
  [[nodiscard]] QueryChunks chunks() const {
    return {files_, workspace_, options_.shard.value_or(Shard{}), subsample_};
  }

 private:
  void read_beginning();
  void read_all();

  const Workspace& workspace_;
  const QueryOptions& options_;
  sequence::QueryFiles files_;
  std::vector<FileStamp> stamps_;
  std::map<calls::MateLengths, std::uint64_t> lengths_;
  double share_seen_ = 1;
  calls::MateLengths usual_lengths_{};
  std::vector<std::string> examples_;
  std::optional<Subsample> subsample_;
};

}  // namespace ncdseq::pipeline
