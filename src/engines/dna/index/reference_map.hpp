#pragma once

#include <vector>

#include "engines/dna/runs.hpp"
#include "ncdseq/database/catalogue.hpp"

namespace ncdseq::engines::dna {

/// What a search needs to know of a reference.
struct Reference {
  Range positions;         ///< Among the packed bases, with a few stray ones between its records.
  std::uint64_t length;    ///< Without those.
  std::uint64_t identity;  ///< For ties.
  std::uint32_t segment;   ///< Its last.
  std::uint32_t label_row;
  std::uint32_t phylum;  ///< Its label in the second rank, plus one.
};

class ReferenceMap {
 public:
  explicit ReferenceMap(const database::Catalogue& catalogue);

  [[nodiscard]] std::size_t size() const { return references_.size(); }
  [[nodiscard]] const Reference& operator[](std::size_t reference) const { return references_[reference]; }
  /// One past the last of the packed bases.
  [[nodiscard]] std::uint64_t end() const { return references_.back().positions.end; }

  /// A table leaves a step or none of the search.
  [[nodiscard]] std::uint32_t holding(std::uint64_t position) const {
    const std::uint32_t* const first = &first_references_[position >> shift_];
    return first[0] + run_holding(std::span(starts_).subspan(first[0], first[1] - first[0] + 1), position);
  }

 private:
  std::vector<Reference> references_;
  std::vector<std::uint64_t> starts_;
  int shift_ = 0;
  std::vector<std::uint32_t> first_references_;
};

}  // namespace ncdseq::engines::dna
