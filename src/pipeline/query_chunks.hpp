#pragma once

#include "ncdseq/pipeline/options.hpp"
#include "ncdseq/pipeline/workspace.hpp"
#include "ncdseq/runtime/chunk.hpp"
#include "ncdseq/sequence/cutter.hpp"

namespace ncdseq::pipeline {

/// The queries with the smallest hashes of their numbers.
struct Subsample {
  std::uint64_t seed = 0;
  std::uint64_t largest_hash = 0;
};

/// Cuts query files into chunks, each a series of packed `sequence::Portion`s. A part of the input is a lane.
class QueryChunks final : public runtime::ChunkSource {
 public:
  /// A shard has the queries that start in its share of the lanes' bytes, as they lie on disk.
  QueryChunks(const sequence::QueryFiles& files, const Workspace& workspace, Shard shard = {},
              std::optional<Subsample> subsample = {});

  std::optional<runtime::Position> position() override;
  runtime::Chunk cut(runtime::Workload wanted, runtime::Position limit) override;
  void skip_to(runtime::Position end) override;

 private:
  void open_lane();
  /// A fault in the text becomes the message that a reader from the lane's start gives.
  template <class Step>
  auto explaining_faults(Step step);

  const sequence::QueryFiles& files_;
  std::string spill_prefix_;
  std::optional<Subsample> subsample_;
  std::vector<std::uint64_t> lane_starts_{0};
  Range bytes_;
  std::size_t lane_ = 0;
  std::unique_ptr<sequence::LaneCutter> cutter_;
  std::uint64_t queries_passed_ = 0;
};

/// Reads all of a lane, and refuses its first fault by the number of the record.
void check_lane(const sequence::QueryFiles& files, std::size_t lane);

}  // namespace ncdseq::pipeline
