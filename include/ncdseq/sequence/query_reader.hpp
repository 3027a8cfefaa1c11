#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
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

/// A lane is a file, or the two that hold the same queries' mates.
struct QueryFiles {
  using Settings = std::map<std::string, std::string>;

  std::vector<Source> sources;
  Pairing pairing = Pairing::kUnstated;
  /// Where a sample has paired and other runs, the lanes of two files come first, and `pairing` is for the rest.
  std::size_t leading_pairs = 0;
  std::size_t most_bases = kMaxRecordBases;  ///< Of a record that memory has room for.
  NCDSEQ_FIELDS(sources, pairing, leading_pairs, most_bases)

  /// How a result records the pairing, and the files that it describes.
  [[nodiscard]] Settings settings() const;
  static QueryFiles paired_as(const Settings& settings, std::vector<Source> sources);

  [[nodiscard]] std::size_t two_file_lanes() const {
    return pairing == Pairing::kTwoFiles ? sources.size() / 2 : leading_pairs;
  }
  [[nodiscard]] std::size_t lane_count() const { return sources.size() - two_file_lanes(); }
  [[nodiscard]] std::size_t first_file_of(std::size_t lane) const { return lane + std::min(lane, two_file_lanes()); }
  [[nodiscard]] std::size_t lane_of(std::size_t file) const {
    return file - std::min((file + 1) / 2, two_file_lanes());
  }
  [[nodiscard]] Pairing pairing_of(std::size_t lane) const {
    return lane < two_file_lanes() ? Pairing::kTwoFiles : pairing;
  }
  [[nodiscard]] bool has_mates(std::size_t lane) const {
    return lane < two_file_lanes() || pairing == Pairing::kInterleaved;
  }
  [[nodiscard]] std::span<const Source> lane(std::size_t index) const {
    return std::span(sources).subspan(first_file_of(index), index < two_file_lanes() ? 2 : 1);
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
  /// See `Reader`.
  void divert_long_records(const std::function<void(std::string_view)>& take);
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
