#include "engines/dna/dna_scorer.hpp"

#include <algorithm>
#include <numeric>

namespace ncdseq::engines {

void DnaScorer::score(std::span<const calls::PieceText> pieces, Range references,
                      const calls::EvidenceSpec& evidence_spec, calls::Evidence& evidence) {
  take(pieces);
  calls::Collector collector(evidence_spec, references_.segments(), pieces, evidence);
  for (const database::ModelPart& part : references_.model_parts()) {
    const Range shared{std::max(part.references.begin, references.begin),
                       std::min(part.references.end, references.end)};
    if (shared.begin >= shared.end) continue;
    load(part);
    // A part's scores for a group are held at once, and a part may have thousands of genes.
    const std::size_t width = part.references.size() > 4096 ? 16 : 256;
    for (std::size_t first = 0; first < pieces.size(); first += width) {
      const Range group{first, std::min(first + width, pieces.size())};
      score_group(group, shared);
      collector.add(group, shared, scores_);
    }
  }
}

void DnaScorer::take(std::span<const calls::PieceText> pieces) {
  std::vector<std::string_view> mates;
  first_mates_.assign(1, 0);
  plain_lengths_.clear();
  weight_scales_.clear();
  for (const calls::PieceText& piece : pieces) {
    const bool is_pair = !piece.second_mate.empty();
    mates.push_back(piece.bases);
    if (is_pair) mates.push_back(piece.second_mate);
    first_mates_.push_back(mates.size());
    const std::size_t bases = piece.bases.size() + piece.second_mate.size();
    plain_lengths_.push_back(2.0 * engines::dna::kUnitsPerBit * static_cast<double>(bases));
    const std::size_t length = bases + (is_pair ? 1 : 0);  // The gap between mates counts as a base.
    weight_scales_.push_back(2 * static_cast<double>(length) / engines::dna::temperature(length));
  }
  coder_.take(mates);
}

void DnaScorer::load(const database::ModelPart& part) {
  if (part_ == &part) return;
  if (part_ != nullptr && releases_parts_) references_.release(*part_);
  coder_.load(values_in<std::byte>(references_.model(part)));
  part_ = &part;
}

void DnaScorer::score_group(Range pieces, Range references) {
  const Range mates{first_mates_[pieces.begin], first_mates_[pieces.end]};
  code_lengths_.resize(mates.size() * part_->references.size());
  reversed_.resize(code_lengths_.size());
  coder_.code_lengths(mates, both_strands_, code_lengths_, reversed_);
  scores_.distances.resize(pieces.size() * references.size());
  scores_.reversed.resize(scores_.distances.size());
  scores_.weight_scales.assign(weight_scales_.begin() + pieces.begin, weight_scales_.begin() + pieces.end);
  const std::size_t* const first_mates = &first_mates_[pieces.begin];
  for (auto reference = references.begin; reference < references.end; ++reference) {
    const std::size_t from = (reference - part_->references.begin) * mates.size();
    const std::size_t to = (reference - references.begin) * pieces.size();
    const std::int64_t* lengths = &code_lengths_[from];
    const std::uint8_t* reversed = &reversed_[from];
    double* distances = &scores_.distances[to];
    std::uint8_t* strands = &scores_.reversed[to];
    if (mates.size() == pieces.size()) {  // Single reads, in loops that vectorise.
      std::copy_n(lengths, pieces.size(), distances);
      std::copy_n(reversed, pieces.size(), strands);
    } else {
      for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
        const std::size_t first = first_mates[piece] - mates.begin;
        distances[piece] = std::accumulate(lengths + first, lengths + (first_mates[piece + 1] - mates.begin), 0.0);
        strands[piece] = reversed[first];
      }
    }
    std::transform(distances, distances + pieces.size(), &plain_lengths_[pieces.begin], distances, std::divides());
  }
}

}  // namespace ncdseq::engines
