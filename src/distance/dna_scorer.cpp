#include "distance/dna_scorer.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "ncdseq/distance/compressor.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::distance {
namespace {

std::vector<std::uint64_t> lengths_of(const reference::PackedReferences& references) {
  std::vector<std::uint64_t> lengths(references.count());
  for (const auto& segment : references.segments()) lengths[segment.first_reference] += segment.length;
  return lengths;
}

bool overlap(Range a, Range b) { return a.begin < b.end && b.begin < a.end; }

}  // namespace

// A part's scores for all queries of a call are held at once, and a part may have thousands of genes.
std::size_t DnaScorer::width() const { return references_.count() > 4096 ? 16 : 64; }

void DnaScorer::load(Range references) {
  for (const auto& part : references_.model_parts()) {
    const bool left_behind = overlap(part.references, loaded_) && !overlap(part.references, references);
    if (left_behind && scoring_.release_model) references_.release(references_.model(part));
  }
  loaded_ = references;
}

void DnaScorer::score(std::span<const QueryText> queries, Scores& scores) {
  mates_.clear();
  std::vector<std::size_t> first_mate{0};
  std::vector<double> plain_lengths;
  for (const QueryText& query : queries) {
    for (const auto mate : split(query.forward, kJoin)) mates_.push_back(mate);
    const std::size_t joins = mates_.size() - first_mate.back() - 1;
    plain_lengths.push_back(2.0 * dna::kUnitsPerBit * static_cast<double>(query.forward.size() - joins));
    first_mate.push_back(mates_.size());
  }
  scores.distances.resize(queries.size() * loaded_.size());
  scores.reversed.resize(scores.distances.size());
  for (const auto& part : references_.model_parts()) {
    if (!overlap(part.references, loaded_)) continue;
    coder_.load(values_in<std::byte>(references_.model(part)));
    code_lengths_.resize(mates_.size() * part.references.size());
    reversed_.resize(code_lengths_.size());
    coder_.code_lengths(mates_, scoring_.both_strands, code_lengths_, reversed_);
    const std::uint64_t end = std::min(part.references.end, loaded_.end);
    for (auto reference = std::max(part.references.begin, loaded_.begin); reference < end; ++reference) {
      const std::size_t from = (reference - part.references.begin) * mates_.size();
      const std::size_t to = (reference - loaded_.begin) * queries.size();
      const std::int64_t* lengths = &code_lengths_[from];
      const std::uint8_t* reversed = &reversed_[from];
      double* distances = &scores.distances[to];
      std::uint8_t* strands = &scores.reversed[to];
      if (mates_.size() == queries.size()) {  // Single reads, in loops that vectorise.
        std::copy_n(lengths, queries.size(), distances);
        std::copy_n(reversed, queries.size(), strands);
      } else {
        for (std::size_t query = 0; query < queries.size(); ++query) {
          distances[query] = std::accumulate(lengths + first_mate[query], lengths + first_mate[query + 1], 0.0);
          strands[query] = reversed[first_mate[query]];
        }
      }
      std::transform(distances, distances + queries.size(), plain_lengths.begin(), distances, std::divides());
    }
  }
}

std::vector<Range> dna_parts(const reference::PackedReferences& references) {
  std::vector<Range> parts;
  for (const std::size_t end : dna::part_ends(lengths_of(references)))
    parts.push_back({parts.empty() ? 0 : parts.back().end, end});
  return parts;
}

Bytes train_dna_part(const reference::PackedReferences& references, Range part, std::size_t threads) {
  reference::Texts texts;
  references.unpack(part, texts);
  references.release(part);
  const auto model =
      dna::train_part(texts.each, dna::reference_kind(lengths_of(references)), static_cast<int>(threads));
  texts = {};
  return Bytes(bytes_of<std::byte>(model));
}

}  // namespace ncdseq::distance
