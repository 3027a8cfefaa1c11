#pragma once

// The first pass of a build. Each batch of references is read once, and gives all that the index will hold of it.

#include <map>

#include "engines/dna/context_model.hpp"
#include "engines/dna/index/links.hpp"
#include "engines/dna/index/outline.hpp"
#include "ncdseq/database/packed_references.hpp"

namespace ncdseq::engines::dna {

constexpr std::uint32_t check_bytes_of(TableKind table, const Density& density) {
  return table == kBaseSeeds ? 1 : density.sketch_bytes;
}

Bytes survey_batch(const database::PackedReferences& references, const SliceBatch& batch);

/// What `survey_batch` gave, in place.
class Survey {
 public:
  /// Seeds are filed by the top bits of their keys.
  static constexpr std::size_t kFiles = std::size_t{1} << kMostSectionBits;

  explicit Survey(std::string_view bytes) : bytes_(bytes) {}

  /// Packed.
  [[nodiscard]] std::string_view seeds(TableKind table, Range files) const;
  [[nodiscard]] std::span<const Link> links() const;
  /// By clade.
  [[nodiscard]] std::map<std::uint64_t, ContextModel> context_models() const;

 private:
  [[nodiscard]] std::string_view fields(Range numbers) const;

  std::string_view bytes_;
};

}  // namespace ncdseq::engines::dna
