#pragma once

#include <cstdint>
#include <optional>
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
};

/// Refuses files that look like mates, unless the pairing was stated.
void check_pairing(const QueryFiles& files);

/// Streams the queries of several files in order, and refuses mates that are out of step.
class QueryReader {
 public:
  explicit QueryReader(QueryFiles files) : files_(std::move(files)) {}
  bool next(Query& query);

 private:
  bool next_in_file(Query& query);

  QueryFiles files_;
  std::size_t file_ = 0;
  std::optional<Reader> first_;
  std::optional<Reader> second_;
  Record record_;
  Record mate_;
};

}  // namespace ncdseq::sequence
