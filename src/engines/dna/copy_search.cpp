#include "engines/dna/copy_search.hpp"

#include <cmath>

#include "engines/dna/stretches.hpp"
#include "ncdseq/runtime/stop.hpp"

namespace ncdseq::engines::dna {
namespace {

/// A seed of protein that more references share is sampled. A gene's are all of its family.
constexpr std::size_t kMostHitsOfSeed = 32;
constexpr std::size_t kMostHitsOfGeneSeed = 64;
/// A copy explains a query if it covers this share of it, with nine bases in ten the same.
constexpr float kLeastExplainedShare = 0.6F;

float share_of(std::int64_t part, std::int64_t whole) {
  return part <= 0 ? 0 : static_cast<float>(static_cast<double>(part) / static_cast<double>(whole));
}

calls::Match::Kind kind_of(Round round, float explained) {
  if (round == Round::kNear) return explained >= kLeastExplainedShare ? calls::Match::kExplains : calls::Match::kNear;
  return round == Round::kDistant ? calls::Match::kDistant : calls::Match::kExhaustive;
}

}  // namespace

void CopySearch::take(Round round, std::span<const Stretch> window) {
  strands_.resize(std::max(strands_.size(), window.size()));
  for (std::size_t i = 0; i < window.size(); ++i) encode_strands(window[i].text, strands_[i]);
  base_finder_.take(std::span(strands_).first(window.size()));
  if (round != Round::kNear) protein_finder_.take(std::span(strands_).first(window.size()));
}

void CopySearch::add_stretch(Round round, const OpenShard& shard, std::size_t place, bool is_first_mate,
                             OpenPiece& open) {
  copies_.clear();
  if (round != Round::kNear) protein_finder_.find(shard, place, shortlist_, copies_);
  base_finder_.find(shard, place, round != Round::kNear ? protein_finder_.anchors() : std::span<const Anchor>(),
                    shortlist_, copies_);
  if (!options_.both_strands) std::erase_if(copies_, [](const Copy& copy) { return copy.reversed; });
  const std::uint32_t bases = known_bases(strands_[place][0]);
  open.known_bases += bases;
  if (bases == 0) return;
  for (const Chain& chain : chainer_.chain(index_, copies_, bases)) {
    std::uint32_t& tally_place = tally_places_[chain.reference];
    if (tally_place == 0) {
      open.tallies.push_back({chain.reference});
      tally_place = open.tallies.size();
    }
    Tally& tally = open.tallies[tally_place - 1];
    tally.saving += chain.saving;
    if (is_first_mate) tally.reversed_lead += chain.reversed ? chain.saving : -chain.saving;
    tally.explained_bases += chain.explained_bases;
    tally.differences += chain.differences;
  }
}

void CopySearch::close(Round round, std::uint32_t piece, OpenPiece& open, std::vector<calls::Match>& matches) {
  const std::int64_t bases = std::exchange(open.known_bases, 0);
  entries_.clear();
  for (const Tally& tally : open.tallies) {
    tally_places_[tally.reference] = 0;
    entries_.push_back({tally.reference, static_cast<std::uint32_t>((tally.saving << 24) / bases)});
  }
  const bool keeps_all = entries_.size() <= shortlist_.length();
  const auto is_kept = keeps_all ? std::span<const std::uint8_t>() : shortlist_.choose(entries_, shortlist_.length());
  for (std::size_t i = 0; i < open.tallies.size(); ++i) {
    if (!keeps_all && is_kept[i] == 0) continue;
    const auto& [reference, saving, reversed_lead, explained_bases, differences] = open.tallies[i];
    const float explained = share_of(explained_bases, bases);
    matches.push_back({.piece = piece,
                       .reference = reference,
                       .kind = kind_of(round, explained),
                       .reversed = reversed_lead > 0 ? std::uint16_t{1} : std::uint16_t{0},
                       .explained = explained,
                       .likeness = {.copied = share_of(saving, kPlainBaseCost * bases),
                                    .aligned = share_of(differences.aligned, bases),
                                    .substitutions = share_of(differences.substitutions, differences.aligned),
                                    .gaps = share_of(differences.gaps, differences.aligned),
                                    .phased = std::sqrt(share_of(differences.phase_power, differences.phase_scale))},
                       .position = differences.source});
  }
  open.tallies.clear();
}

void CopySearch::run(Round round, std::span<const calls::PieceText> pieces, std::span<const std::uint32_t> chosen,
                     Range shards, const calls::EvidenceSpec& evidence_spec, std::vector<calls::Match>& matches) {
  if (shards.empty()) return;
  stretches_.clear();
  for (const std::uint32_t piece : chosen) {
    for_each_stretch(pieces[piece], [&](std::string_view text, bool is_first) {
      stretches_.push_back({text, piece, is_first, false});
    });
    if (!stretches_.empty()) stretches_.back().ends_piece = true;
  }
  const std::size_t most_hits = index_.holds_genomes() ? kMostHitsOfSeed : kMostHitsOfGeneSeed;
  open_pieces_.resize(shards.size());
  tally_places_.resize(index_.references().size());
  for (std::span<const Stretch> rest = stretches_; !rest.empty();) {
    std::size_t count = 0;
    for (std::size_t bases = 0; count < rest.size() && bases < options_.window_bases;)
      bases += rest[count++].text.size();
    take(round, rest.first(count));
    for (std::size_t number = shards.begin; number < shards.end; ++number) {
      const OpenShard shard(index_, number, options_.streams);
      OpenPiece& open = open_pieces_[number - shards.begin];
      base_finder_.look_up(shard);
      if (round != Round::kNear) protein_finder_.screen(shard, round == Round::kExhaustive ? SIZE_MAX : most_hits);
      for (std::size_t place = 0; place < count; ++place) {
        if (pieces[rest[place].piece].bases.size() > kLongQueryStepBases) runtime::abandon_if_asked();
        shortlist_.start(evidence_spec, pieces[rest[place].piece], round == Round::kExhaustive);
        add_stretch(round, shard, place, rest[place].is_first_mate, open);
        if (rest[place].ends_piece) close(round, rest[place].piece, open, matches);
      }
      if (options_.streams) index_.release(number);
    }
    rest = rest.subspan(count);
  }
}

}  // namespace ncdseq::engines::dna
