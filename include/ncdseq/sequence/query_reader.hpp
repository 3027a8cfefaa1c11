#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ncdseq/sequence/reader.hpp"

namespace ncdseq::sequence {

/// One read, gene or contig, or one pair of mates.
struct Query {
  std::string id;
  std::vector<std::string> mates;
  std::uint32_t file = 0;  ///< Its place in `QueryFiles::sources`.
};

enum class Pairing {
  kUnstated,     ///< Single reads; files that look like mates are refused.
  kSingle,       ///< Single reads, whatever they look like.
  kTwoFiles,     ///< R1 R2, R1 R2, ...
  kInterleaved,  ///< Each record is followed by its mate.
};

struct QueryFiles {
  std::vector<Source> sources;
  Pairing pairing = Pairing::kUnstated;
  NCDSEQ_FIELDS(sources, pairing)

  /// A lane is a file, or the two that hold the same queries' mates.
  [[nodiscard]] std::size_t files_in_lane() const { return pairing == Pairing::kTwoFiles ? 2 : 1; }
  [[nodiscard]] std::size_t lane_count() const { return sources.size() / files_in_lane(); }
  [[nodiscard]] std::span<const Source> lane(std::size_t index) const {
    return std::span(sources).subspan(index * files_in_lane(), files_in_lane());
  }
};

/// Refuses files that look like mates, unless the pairing was stated.
void check_pairing(const QueryFiles& files);

/// Streams the queries of one lane, and refuses mates that are out of step.
class LaneReader {
 public:
  /// `texts`, one for each of the lane's files, stand in for them.
  LaneReader(const QueryFiles& files, std::size_t lane, std::vector<Input::Text> texts = {});

  bool next(Query& query);
  [[nodiscard]] const std::deque<Reader>& readers() const { return readers_; }

 private:
  std::deque<Reader> readers_;
  bool is_paired_;
  std::uint32_t file_;
  Record record_;
  Record mate_;
};

/// Gives all queries to `visit` in order, for as long as it returns true.
void for_each_query(const QueryFiles& files, const std::function<bool(const Query&)>& visit);

}  // namespace ncdseq::sequence
