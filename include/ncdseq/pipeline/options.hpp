#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ncdseq/calls/caller.hpp"
#include "ncdseq/engines/indexer.hpp"
#include "ncdseq/engines/neural/tokens.hpp"
#include "ncdseq/runtime/grid.hpp"

namespace ncdseq::pipeline {

/// Where the references come from: a `database`, or files to build one from.
struct ReferenceOptions {
  std::string database;
  std::vector<std::string> paths;
  std::string labels;
  std::string taxonomy;
  std::string manifest;
  bool skip_unlabelled = false;
  database::Sampling sampling;
  std::optional<database::Method> method;  ///< Nothing for `auto`.
  engines::IndexLimits limits;
  /// The sampling and compressor options that the user gave, which an existing database must agree with.
  std::set<std::string> stated;
};

struct Shard {
  std::uint64_t index = 1;  ///< From 1.
  std::uint64_t count = 1;

  /// Reads "I/N".
  static Shard parse(std::string_view text);
};

struct QueryOptions {
  std::vector<std::string> paths;
  sequence::Pairing pairing = sequence::Pairing::kUnstated;
  std::vector<std::string> mate_paths;  ///< R1 R2, R1 R2, ...: the paired runs of a sample that has others in `paths`.
  std::optional<std::uint64_t> subsample;
  std::uint64_t seed = 1;
  std::optional<Shard> shard;
};

/// How a run goes about its work. None of it changes a result.
struct RunOptions {
  bool force = false;
  bool dry_run = false;
  bool keeps_refused_work = true;  ///< Not where a mended command would look for it in another folder.
  runtime::GridTuning tuning;
  std::string command_line;
};

struct ClassifyOptions {
  ReferenceOptions references;
  std::string model;  ///< A neural model, instead of references.
  QueryOptions queries;
  engines::EngineOptions engine;
  std::optional<calls::Rule> rule;  ///< By default the compressor's.
  calls::Policy policy;             ///< But for its rule.
  std::string output;
};

}  // namespace ncdseq::pipeline
