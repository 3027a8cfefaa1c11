#pragma once

// Follows a copy of bases both ways from a seed, through substitutions, insertions and deletions.

#include <cstdint>
#include <vector>

#include "engines/dna/alphabet.hpp"
#include "engines/dna/differences.hpp"
#include "ncdseq/support/range.hpp"

namespace ncdseq::engines::dna {

struct Alignment {
  std::int32_t begin;  ///< Along the query's strand.
  std::int32_t end;
  std::int64_t first_diagonal;  ///< Source less query position, at `begin`
  std::int64_t last_diagonal;   ///< and at `end`.
  std::int64_t least_diagonal;
  std::int64_t most_diagonal;
  std::int32_t bits;
  Differences differences;
};

class Aligner {
 public:
  /// One strand of a stretch. Without `bridges`, a copy ends where no single gap mends it.
  void take(const Bases& query, bool bridges);

  /// From the point before `position` and `source`. `sources` are one reference's places in `packed_bases`, around
  /// which eight bytes may be read.
  Alignment align(const std::uint8_t* packed_bases, Range sources, std::int32_t position, std::int64_t source);

 private:
  /// Between two bases of the query, and two of the reference.
  struct Point {
    std::int64_t position;
    std::int64_t source;
  };
  struct Run {
    std::int64_t length = 0;
    std::int32_t bits = 0;
    std::size_t mismatches = 0;
  };
  struct Gap {
    Point end{};
    std::int32_t gain = 0;  ///< In bits, with the run after it.
  };
  /// A direction is 1 or -1.
  template <int kDirection>
  [[nodiscard]] std::uint64_t mismatches_from(Point point) const;
  template <int kDirection>
  [[nodiscard]] std::int64_t room_from(Point point) const;
  /// The best run without gaps. Its mismatches are written after the counted ones.
  template <int kDirection>
  Run run_from(Point point);
  /// Moves `point` along that run, counts its mismatches, and returns its bits.
  template <int kDirection>
  std::int32_t take_run(Point& point);
  template <int kDirection>
  Gap best_gap(Point point);
  /// Moves `point` to the end of the best alignment of the next bases, if that pays.
  template <int kDirection>
  bool bridge(Point& point, Alignment& alignment);
  /// Moves `point` over gaps for as long as that pays. `mismatches_` starts with so many `others`, of the other side.
  template <int kDirection>
  void cross_gaps(Point& point, std::size_t others, Alignment& alignment);
  void count_substitutions(Alignment& alignment);

  std::span<const std::uint8_t> query_;
  bool bridges_ = false;
  std::vector<std::uint8_t> packed_query_;
  std::vector<std::uint8_t> packed_unknown_;
  const std::uint8_t* packed_bases_ = nullptr;
  Range sources_;
  std::vector<Point> mismatches_;
  std::size_t mismatch_count_ = 0;
};

}  // namespace ncdseq::engines::dna
