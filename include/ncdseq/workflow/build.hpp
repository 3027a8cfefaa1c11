#pragma once

#include <deque>
#include <optional>
#include <string>

#include "ncdseq/store/database.hpp"
#include "ncdseq/workflow/run.hpp"

namespace ncdseq::workflow {

/// Makes databases from reference files in a run's workspace, resuming what an earlier attempt left there.
class Builder {
 public:
  /// Adds the files to the run's inputs. With an `earlier` database, those that it holds already are left out.
  Builder(cluster::Farm& farm, Run& run, const ReferenceOptions& options, const store::Database* earlier = nullptr);

  [[nodiscard]] bool has_files() const { return !files_.empty(); }

  /// Reads the references and settles the compressor, the first time that it is asked.
  distance::Method method(std::optional<std::uint64_t> median_query_length);
  /// Reads and samples the references. The draft lacks what the compressor works out, which is the slow part.
  store::Database draft(const reference::Sampling& sampling, std::optional<std::uint64_t> median_query_length);
  void complete(store::Database& draft);

 private:
  reference::Stock& stock();
  reference::Stock read_references();
  reference::Draw draw(const reference::Sampling& sampling, std::optional<std::uint64_t> median_query_length);

  cluster::Farm& farm_;
  Run& run_;
  const ReferenceOptions& options_;
  const store::Database* earlier_;
  std::vector<sequence::Source> sources_;
  std::vector<reference::ScannedFile> files_;
  labels::LabelSources label_sources_;
  sequence::Source manifest_;
  FileWatch watch_;
  std::optional<reference::Stock> stock_;
  std::optional<distance::Method> method_;
};

/// The options that decide what a database holds, with `sampling` and `method` in place of their own.
std::map<std::string, std::string> settings_of(const ReferenceOptions& options, reference::Sampling sampling,
                                               std::optional<distance::Method> method);

/// Refuses options that the user stated and that `database` was not built with.
void require_agreement(const ReferenceOptions& options, const store::Database& database);

/// With `calibrate`, a large database keeps the calibration of the usual run.
void build(cluster::Farm& farm, const ReferenceOptions& options, const std::string& output,
           const RunOptions& run_options, std::optional<std::uint64_t> median_query_length = std::nullopt,
           bool calibrate = false);

/// Adds references to the database at `path`, which then equals a fresh build of them all.
void append(cluster::Farm& farm, const ReferenceOptions& options, const std::string& path,
            const RunOptions& run_options, bool calibrate = false);

cluster::Services build_services();

}  // namespace ncdseq::workflow
