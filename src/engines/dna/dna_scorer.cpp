#include "engines/dna/dna_scorer.hpp"

#include <algorithm>
#include <cmath>

#include "engines/dna/host_models.hpp"
#include "ncdseq/calls/hosts.hpp"

namespace ncdseq::engines {
namespace {

calls::Likeness likeness_of(const dna::Match& match, double known_bases) {
  const auto ratio = [](std::int64_t part, auto whole) {
    return part <= 0 ? 0 : static_cast<float>(static_cast<double>(part) / static_cast<double>(whole));
  };
  const dna::Differences& differences = match.differences;
  return {.copied = ratio(match.saving, dna::kPlainBaseCost * known_bases),
          .aligned = ratio(differences.aligned, known_bases),
          .substitutions = ratio(differences.substitutions, differences.aligned),
          .gaps = ratio(differences.gaps, differences.aligned),
          .phased = std::sqrt(ratio(differences.phase_power, differences.phase_scale))};
}

}  // namespace

void DnaScorer::score(std::span<const calls::PieceText> pieces, Range references,
                      const calls::EvidenceSpec& evidence_spec, calls::Evidence& evidence) {
  take(pieces);
  if (evidence_spec.outputs > 0 && references.begin == 0) score_hosts({0, pieces.size()}, evidence);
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
      score_group(group, shared, part.references.begin);
      collector.add(group, shared, scores_);
    }
  }
}

void DnaScorer::take(std::span<const calls::PieceText> pieces) {
  std::vector<dna::Mates> queries;
  known_bases_.clear();
  for (const calls::PieceText& piece : pieces) {
    queries.push_back({piece.bases, piece.second_mate});
    std::size_t known = 0;
    for (const std::string_view mate : queries.back()) known += mate.size() - std::ranges::count(mate, 'N');
    known_bases_.push_back(static_cast<double>(known));
  }
  coder_.take(queries);
}

void DnaScorer::load(const database::ModelPart& part) {
  if (part_ != nullptr && part_ != &part && releases_parts_) references_.release(*part_);
  coder_.load(values_in<std::byte>(references_.model(part)));
  part_ = &part;
}

void DnaScorer::score_hosts(Range pieces, calls::Evidence& evidence) {
  coder_.load(dna::host_part(kind_));
  score_group(pieces, {0, coder_.references()}, 0);
  for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
    const std::span<double> distances = evidence.outputs(piece);
    std::ranges::fill(distances, INFINITY);
    for (std::size_t model = 0; model < coder_.references(); ++model) {
      double& distance = distances[model / dna::kModelsPerHost];
      distance = std::min(distance, scores_.distances[model * pieces.size() + piece]);
    }
  }
}

void DnaScorer::score_group(Range pieces, Range references, std::size_t first_loaded) {
  const std::size_t count = pieces.size();
  code_lengths_.resize(count * coder_.references());
  const auto matches = coder_.code_lengths(pieces, both_strands_, code_lengths_);
  scores_.distances.resize(count * references.size());
  const double* const known_bases = &known_bases_[pieces.begin];
  for (auto reference = references.begin; reference < references.end; ++reference) {
    const std::int64_t* lengths = &code_lengths_[(reference - first_loaded) * count];
    double* distances = &scores_.distances[(reference - references.begin) * count];
    for (std::size_t i = 0; i < count; ++i)
      distances[i] = known_bases[i] > 0 ? static_cast<double>(lengths[i]) / (dna::kPlainBaseCost * known_bases[i]) : 1;
  }
  scores_.reversed.assign(scores_.distances.size(), 0);
  scores_.likenesses.clear();
  for (const dna::Match& match : matches) {
    const std::size_t reference = first_loaded + match.reference;
    if (!references.contains(reference)) continue;
    const std::size_t place = (reference - references.begin) * count + match.query - pieces.begin;
    scores_.reversed[place] = match.reversed_lead > 0 ? 1 : 0;
    scores_.likenesses.push_back({place, likeness_of(match, known_bases_[match.query])});
  }
}

}  // namespace ncdseq::engines
