#include "engines/dna/index/index.hpp"

namespace ncdseq::engines::dna {

Index::Index(const database::PackedReferences& packed, const ReferenceMap& references, std::vector<Bytes> own_parts)
    : packed_(packed),
      references_(references),
      own_parts_(std::move(own_parts)),
      outline_(Outline::in_part(part(kOutlinePart)).value()),
      are_bases_checked_(outline_.shards.size()) {}

const std::uint8_t* Index::bases_of(std::size_t shard) const {
  if (!are_bases_checked_[shard]) {
    for (const Range positions : outline_.shards[shard].positions) packed_.check_bases(positions);
    are_bases_checked_[shard] = true;
  }
  return packed_.unchecked_bases();
}

void Index::release(const SeedSection& section) const {
  if (own_parts_.empty()) packed_.release_model(section.bytes());
}

void Index::release(std::size_t shard) const {
  packed_.release({0, packed_.count()});
  const Range parts = outline_.shards[shard].parts();
  for (std::size_t part = parts.begin; part < parts.end && own_parts_.empty(); ++part)
    packed_.release_model(packed_.unchecked_model_part(part));
}

}  // namespace ncdseq::engines::dna
