#include "engines/dna/shortlist.hpp"

#include <algorithm>

namespace ncdseq::engines::dna {

void Shortlist::start(const calls::EvidenceSpec& evidence_spec, const calls::PieceText& piece, bool keeps_all) {
  constexpr std::size_t kLeastLength = 32;  // Twice the neighbours that a confidence is read from.
  evidence_spec_ = &evidence_spec;
  piece_ = &piece;
  length_ = keeps_all ? SIZE_MAX : std::max<std::size_t>(kLeastLength, evidence_spec.k);
}

void Shortlist::keep_best(std::vector<Ranked>& ranked, std::size_t length) {
  const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(length, ranked.size()));
  std::ranges::nth_element(ranked, end, std::greater(), &Ranked::rank);
  for (const Ranked& each : std::span(ranked.begin(), end)) is_kept_[each.entry] = 1;
}

void Shortlist::keep_best_of_groups(std::uint32_t Reference::* group, std::size_t length) {
  best_of_groups_.clear();
  for (const Ranked& ranked : seen_) {
    if (ranked.reference->*group >= places_of_groups_.size()) places_of_groups_.resize(ranked.reference->*group + 1);
    std::uint32_t& place = places_of_groups_[ranked.reference->*group];
    if (place == 0) {
      best_of_groups_.push_back(ranked);
      place = best_of_groups_.size();
    }
    if (ranked.rank > best_of_groups_[place - 1].rank) best_of_groups_[place - 1] = ranked;
  }
  for (const Ranked& each : best_of_groups_) places_of_groups_[each.reference->*group] = 0;
  keep_best(best_of_groups_, length);
}

std::span<const std::uint8_t> Shortlist::choose(std::span<const Entry> entries, std::size_t length) {
  constexpr std::size_t kPhyla = 3;
  is_kept_.assign(entries.size(), 0);
  for (std::size_t view = 0; view < evidence_spec_->views(); ++view) {
    seen_.clear();
    for (std::uint32_t entry = 0; entry < entries.size(); ++entry) {
      const auto [number, merit] = entries[entry];
      const Reference& reference = references_[number];
      if (!evidence_spec_->sees(*piece_, view, number, reference.segment)) continue;
      seen_.push_back(
          {std::uint64_t{merit} << 32 | hash_pair(piece_->tie_seed, reference.identity) >> 32, entry, &reference});
    }
    keep_best_of_groups(&Reference::label_row, length);
    keep_best_of_groups(&Reference::phylum, kPhyla);
    keep_best(seen_, length);
  }
  return is_kept_;
}

}  // namespace ncdseq::engines::dna
