#include "ncdseq/calls/batch.hpp"

#include <algorithm>

#include "ncdseq/sequence/bases.hpp"

namespace ncdseq::calls {
namespace {

/// The same for either strand and either order of the mates, so that neither changes a tie.
std::uint64_t tie_seed_of(const Query& query) {
  std::uint64_t seed = 0;
  for (const auto& mate : query.mates) seed += sequence::strand_neutral_hash(mate);
  return seed;
}

}  // namespace

std::uint64_t Query::length() const {
  std::uint64_t bases = 0;
  for (const auto& mate : mates) bases += mate.size();
  return bases;
}

MateLengths lengths_of(std::span<const std::string> mates) {
  return {static_cast<std::uint32_t>(mates[0].size()),
          static_cast<std::uint32_t>(mates.size() > 1 ? mates[1].size() : 0)};
}

void Batch::add(Query query, std::span<const Piece> pieces) {
  const auto has_say = [&](const Piece& piece) {
    if (piece.mate == Piece::kBothMates)
      return std::ranges::any_of(query.mates, [](auto& mate) { return sequence::is_informative(mate, mate); });
    const std::string_view mate = query.mates[piece.mate];
    return sequence::is_informative(mate, mate.substr(piece.start, piece.length));
  };
  for (Piece piece : pieces) {
    piece.query = queries_.size();
    if (!has_say(piece)) piece.weight = 0;
    pieces_.push_back(piece);
  }
  first_piece_.push_back(pieces_.size());
  tie_seeds_.push_back(tie_seed_of(query));
  queries_.push_back(std::move(query));
}

PieceText Batch::text_of(std::uint32_t index) const {
  const Piece& piece = pieces_[index];
  const Query& query = queries_[piece.query];
  const bool both = piece.mate == Piece::kBothMates;
  const std::size_t mate = both ? 0 : piece.mate;
  const std::string_view bases = query.mates[mate];
  return {both ? bases : bases.substr(piece.start, piece.length),
          both ? query.mates[1] : std::string_view(),
          piece.is_reversed,
          piece.weight,
          tie_seeds_[piece.query],
          query.hidden.empty() ? Range{} : query.hidden[mate],
          query.view_keys};
}

std::vector<PieceText> Batch::texts_of(std::span<const std::uint32_t> pieces) const {
  std::vector<PieceText> texts(pieces.size());
  std::ranges::transform(pieces, texts.begin(), [&](std::uint32_t piece) { return text_of(piece); });
  return texts;
}

void Batch::merge(const Evidence& tile, std::span<const std::uint32_t> pieces) {
  std::vector<std::uint32_t> owners(pieces.size());
  std::ranges::transform(pieces, owners.begin(), [&](std::uint32_t index) {
    return pieces_[index].weight > 0 ? pieces_[index].query : Evidence::kNoOwner;
  });
  evidence.merge(tile, pieces, owners);
}

}  // namespace ncdseq::calls
