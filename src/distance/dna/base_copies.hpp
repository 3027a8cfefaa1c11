#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "distance/dna/alphabet.hpp"
#include "distance/dna/copies.hpp"
#include "distance/dna/part.hpp"

namespace ncdseq::distance::dna {

/// Fills the packed bases, base starts and base seeds of `part`.
void index_bases(std::span<const Strands> references, int threads, PartDraft& part);

/// Finds copies of bases: close relatives, RNA genes and non-coding DNA.
class BaseCopyFinder {
 public:
  /// Appends to `copies`.
  void find(const Part& part, const Strands& query, std::vector<Copy>& copies);

 private:
  struct Seed {
    std::uint32_t bucket;
    std::uint32_t tag;
    std::int32_t position;
    std::uint32_t strand;
  };
  void extend_hit(const Part& part, const Strands& query, const Seed& seed, std::uint32_t source,
                  std::vector<Copy>& copies);

  std::vector<Seed> seeds_;
  ExtendedDiagonals extended_;
};

}  // namespace ncdseq::distance::dna
