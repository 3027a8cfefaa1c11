#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engines/dna/aligner.hpp"
#include "engines/dna/alphabet.hpp"
#include "engines/dna/copies.hpp"
#include "engines/dna/part.hpp"
#include "engines/dna/runs.hpp"

namespace ncdseq::engines::dna {

/// Fills the packed bases, base starts and base seeds of `part`.
void index_bases(std::span<const Strands> references, int threads, PartDraft& part);

/// Finds copies of bases: close relatives, RNA genes and non-coding DNA.
class BaseCopyFinder {
 public:
  /// Does all that needs no part. The queries must outlive their use.
  void prepare(std::span<const Strands> queries);
  /// Before any `find` in another part.
  void load(const Part& part);
  /// Appends the copies of one prepared query, from its seeds and the anchors, and prefetches for the next ones.
  void find(const Part& part, std::size_t query, std::span<const Anchor> anchors, std::vector<Copy>& copies);

 private:
  struct Seed {
    std::uint64_t hash;
    std::int32_t position;
  };
  struct Hit {
    std::int32_t position;
    std::uint32_t source;
    std::int32_t seed_bases;  ///< 0 for an anchor.
  };
  /// What an alignment covers, so that its many seeds extend it once.
  struct Covered {
    std::int32_t begin;
    std::int32_t end;
    std::int64_t least_diagonal;
    std::int64_t most_diagonal;
    std::uint32_t reference;
    std::uint32_t earlier;  ///< The place of the reference's previous one, plus one.
    std::uint32_t count;    ///< Of the reference's so far.
  };
  void find_on_strand(const Part& part, std::size_t query, std::size_t strand, std::span<const Anchor> anchors,
                      std::vector<Copy>& copies);
  void look_up(const Part& part, const Seed& seed);
  void extend_hits(const Part& part, std::size_t length, std::size_t strand, std::vector<Copy>& copies);

  std::span<const Strands> queries_;
  std::vector<Seed> seeds_;
  std::vector<std::uint32_t> seed_starts_;  // Of each strand of each query, then the end.
  std::vector<std::uint32_t> crowded_seeds_;
  std::vector<Hit> hits_;
  RunIndex references_;
  Aligner aligner_;
  std::vector<Covered> covered_;
  std::vector<std::uint32_t> last_covered_;  // Of each reference: its place plus one. All 0 between strands.
};

}  // namespace ncdseq::engines::dna
