#pragma once

#include <span>
#include <vector>

#include "ncdseq/calls/collector.hpp"
#include "ncdseq/sequence/query_reader.hpp"

namespace ncdseq::calls {

/// The lengths of a query's mates; the second is 0 for a single read.
using MateLengths = std::array<std::uint32_t, 2>;

/// A query as the grid takes it. Queries drawn from the references say what they must not see.
struct Query : sequence::Query {
  std::vector<std::uint32_t> view_keys{};  ///< One per view; none means 0 in each.
  std::vector<Range> hidden{};             ///< For each mate, the references that only the first view sees, if any.
  NCDSEQ_FIELDS(id, mates, file, view_keys, hidden)

  // Once an engine has distilled the mates:
  MateLengths read_lengths{};
  MateLengths evidence_lengths{};

  [[nodiscard]] std::uint64_t length() const;
  [[nodiscard]] std::uint64_t evidence_length() const {
    return std::uint64_t{evidence_lengths[0]} + evidence_lengths[1];
  }
};

MateLengths lengths_of(std::span<const std::string> mates);
inline MateLengths lengths_of(const sequence::Query& query) { return lengths_of(query.mates); }

/// What an engine scores by itself: a query, a mate or a window. It is one row of the grid.
struct Piece {
  static constexpr std::uint8_t kBothMates = UINT8_MAX;

  std::uint8_t mate = 0;
  bool is_reversed = false;
  std::uint32_t start = 0;
  std::uint32_t length = 0;
  std::uint32_t weight = 1;  ///< Its say in the call; 0 where it is all N or the query very short.
  std::uint32_t query = 0;
};

/// Consecutive queries, their pieces, and the evidence gathered for them.
class Batch {
 public:
  void add(Query query, std::span<const Piece> pieces);

  [[nodiscard]] const std::vector<Query>& queries() const { return queries_; }
  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
  [[nodiscard]] Range pieces_of(std::size_t query) const { return {first_piece_[query], first_piece_[query + 1]}; }
  [[nodiscard]] std::uint64_t tie_seed(std::size_t query) const { return tie_seeds_[query]; }

  /// These point into the batch.
  [[nodiscard]] PieceText text_of(std::uint32_t index) const;
  [[nodiscard]] std::vector<PieceText> texts_of(std::span<const std::uint32_t> pieces) const;
  /// Adds the evidence of a tile over `pieces`.
  void merge(const Evidence& tile, std::span<const std::uint32_t> pieces);

  Evidence evidence;  ///< Queries own the sums.
  Nearness nearness;  ///< Of the queries that were weighed last.

 private:
  std::vector<Query> queries_;
  std::vector<Piece> pieces_;
  std::vector<std::size_t> first_piece_{0};
  std::vector<std::uint64_t> tie_seeds_;
};

}  // namespace ncdseq::calls
