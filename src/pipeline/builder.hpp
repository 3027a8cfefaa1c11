#pragma once

#include "ncdseq/database/draw.hpp"
#include "ncdseq/engines/indexer.hpp"
#include "ncdseq/pipeline/run.hpp"

namespace ncdseq::pipeline {

/// Makes databases from reference files in a run's workspace, resuming what an earlier attempt left there.
class Builder {
 public:
  /// Adds the files to the run's inputs. With an `earlier` database, those that it holds already are left out.
  Builder(runtime::Farm& farm, Run& run, const ReferenceOptions& options, const store::Database* earlier = nullptr);

  [[nodiscard]] bool has_files() const { return !files_.empty(); }

  /// Reads the references, and packs each genome whole. It is never indexed.
  store::Database pack_genomes();
  /// Reads and samples the references. The draft lacks what the compressor works out, which is the slow part.
  store::Database draft(const database::Sampling& sampling, std::optional<std::uint64_t> median_query_length);
  void complete(store::Database& draft);

 private:
  database::RecordPool& pool();
  /// Settled the first time that it is asked.
  database::Method method(std::optional<std::uint64_t> median_query_length);
  database::RecordPool read_references();
  database::Draw draw(const database::Sampling& sampling, std::optional<std::uint64_t> median_query_length);

  runtime::Farm& farm_;
  Run& run_;
  const ReferenceOptions& options_;
  const store::Database* earlier_;
  std::vector<sequence::Source> sources_;
  std::vector<database::ScannedFile> files_;
  labels::LabelSources label_sources_;
  sequence::Source manifest_;
  FileWatch watch_;
  std::optional<database::RecordPool> pool_;
  std::optional<database::Method> method_;
};

/// What completing a draft will take. The memory is with its catalogue, and the disk that of the whole database.
engines::IndexPlan plan_index(const store::Database& database);

runtime::Services build_services();

}  // namespace ncdseq::pipeline
