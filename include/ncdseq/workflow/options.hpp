#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ncdseq/cluster/grid.hpp"
#include "ncdseq/neighbours/caller.hpp"
#include "ncdseq/neural/tokens.hpp"

namespace ncdseq::workflow {

/// Where the references come from: a `database`, or files to build one from.
struct ReferenceOptions {
  std::string database;
  std::vector<std::string> paths;
  std::string labels;
  std::string taxonomy;
  std::string manifest;
  bool skip_unlabelled = false;
  reference::Sampling sampling;
  std::optional<distance::Method> method;  ///< Nothing for `auto`.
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
  std::optional<std::uint64_t> subsample;
  std::uint64_t seed = 1;
  std::optional<Shard> shard;
};

/// How a run goes about its work. None of it changes a result.
struct RunOptions {
  bool force = false;
  bool dry_run = false;
  cluster::GridTuning tuning;
  std::string command_line;
};

enum class Device { kCpu, kCuda };

/// How a neural model classifies.
struct ModelOptions {
  std::string path;  ///< Empty where references are used instead.
  neural::Mode mode = neural::Mode::kChunked;
  std::uint64_t stride = 100;
  bool keeps_embeddings = true;
  Device device = Device::kCpu;
};

struct ClassifyOptions {
  ReferenceOptions references;
  ModelOptions model;
  QueryOptions queries;
  bool both_strands = true;
  std::optional<neighbours::Rule> rule;  ///< By default the compressor's.
  neighbours::Policy policy;             ///< But for its rule.
  std::string output;
};

}  // namespace ncdseq::workflow
