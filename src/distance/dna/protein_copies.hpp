#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "distance/dna/copies.hpp"
#include "distance/dna/sketches.hpp"
#include "distance/dna/translated_query.hpp"

namespace ncdseq::distance::dna {

/// Finds copies of protein, which outlast those of bases by far.
class ProteinCopyFinder {
 public:
  /// Appends to `copies`.
  void find(const Part& part, const Strands& query, std::vector<Copy>& copies);

 private:
  void make_probes(const Part& part);
  void extend_hit(const Part& part, std::int32_t position, std::uint32_t source, std::size_t query_length,
                  std::vector<Copy>& copies);

  TranslatedQuery query_;
  std::vector<Probe> probes_;
  std::vector<SeedHit> hits_;
  ExtendedDiagonals extended_;
};

}  // namespace ncdseq::distance::dna
