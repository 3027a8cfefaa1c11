#include "engines/dna/index/reference_map.hpp"

#include <bit>

namespace ncdseq::engines::dna {

ReferenceMap::ReferenceMap(const database::Catalogue& catalogue) {
  const std::vector<std::size_t> top_ranks = catalogue.top_ranks();
  for (std::uint32_t place = 0; place < catalogue.segments.size(); ++place) {
    const database::Segment& segment = catalogue.segments[place];
    if (segment.first_reference == references_.size()) {
      starts_.push_back(segment.first_base);
      references_.emplace_back();
    }
    const std::uint32_t label_row = catalogue.records[segment.record].label_row;
    Reference& reference = references_.back();
    reference = {
        {starts_.back(), segment.first_base + segment.length},
        reference.length + segment.length,
        segment.identity_of(segment.first_reference),
        place,
        label_row,
        top_ranks.size() > 1 ? static_cast<std::uint32_t>(catalogue.labels.row(label_row)[top_ranks[1]] + 1) : 0};
  }
  constexpr std::size_t kSlotsPerReference = 4;
  shift_ = std::bit_width(end() / (kSlotsPerReference * size()));
  first_references_.resize((end() >> shift_) + 2);
  std::uint32_t reference = 0;
  for (std::uint64_t slot = 0; slot < first_references_.size(); ++slot) {
    while (reference + 1 < size() && starts_[reference + 1] <= slot << shift_) ++reference;
    first_references_[slot] = reference;
  }
}

}  // namespace ncdseq::engines::dna
