#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engines/dna/alphabet.hpp"
#include "engines/dna/copies.hpp"
#include "engines/dna/part.hpp"

namespace ncdseq::engines::dna {

/// Fills the packed bases, base starts and base seeds of `part`.
void index_bases(std::span<const Strands> references, int threads, PartDraft& part);

/// Finds copies of bases: close relatives, RNA genes and non-coding DNA.
class BaseCopyFinder {
 public:
  /// Does all that needs no part. The queries must outlive their use.
  void prepare(std::span<const Strands> queries);
  /// Appends the copies of one prepared query, and prefetches for the next ones.
  void find(const Part& part, std::size_t query, std::vector<Copy>& copies);

 private:
  struct Seed {
    std::uint64_t hash;
    std::int32_t position;
    std::uint32_t strand;
  };
  struct Hit {
    std::uint32_t seed;
    std::uint32_t source;
  };
  void extend_hit(const Part& part, const Strands& query, const Seed& seed, std::uint32_t source,
                  std::vector<Copy>& copies);

  std::span<const Strands> queries_;
  std::vector<Seed> seeds_;
  std::vector<std::uint32_t> seed_starts_;  // Of each query, then the end.
  std::vector<Hit> hits_;
  ExtendedDiagonals extended_;
};

}  // namespace ncdseq::engines::dna
