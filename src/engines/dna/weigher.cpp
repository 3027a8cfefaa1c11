#include "engines/dna/weigher.hpp"

#include <cmath>
#include <numeric>

#include "engines/dna/host_models.hpp"
#include "engines/dna/stretches.hpp"
#include "ncdseq/calls/hosts.hpp"
#include "ncdseq/runtime/stop.hpp"

namespace ncdseq::engines::dna {
namespace {

using calls::Match;

constexpr std::size_t kHostModels = kModelsPerHost * calls::kHosts.size();
/// More would gain nothing: a tile of models is by then read once for dozens of uses of each row.
constexpr std::size_t kMostWindowBases = 1 << 19;
/// A block's distances to the clades take about a quarter of the memory of a window's search.
constexpr std::size_t kDistancesPerWindowBase = 4;

// Copies save a share of the plain cost. The context model codes the rest, but has no say where a near copy explains
// the bases: references that hold the same sequence must tie.
float distance_of(const Match& match, float context_distance) {
  return (1 - (1 - context_distance) * (1 - match.explained)) * (1 - match.likeness.copied);
}

}  // namespace

Weigher::Weigher(const Index& index, std::size_t window_bases)
    : index_(index),
      clades_(index.outline().clades),
      window_bases_(std::min(window_bases, kMostWindowBases)),
      context_coder_(index.outline().kind) {}

// They came in the order in which the tiles ended.
void Weigher::sort_matches(const calls::Batch& batch) {
  match_starts_.assign(batch.pieces().size() + 2, 0);
  for (const Match& match : batch.evidence.matches) ++match_starts_[match.piece + 2];
  std::partial_sum(match_starts_.begin(), match_starts_.end(), match_starts_.begin());
  matches_.resize(batch.evidence.matches.size());
  for (const Match& match : batch.evidence.matches) matches_[match_starts_[match.piece + 1]++] = match;
  for (std::size_t piece = 0; piece < batch.pieces().size(); ++piece) {
    std::ranges::sort(matches_.begin() + match_starts_[piece], matches_.begin() + match_starts_[piece + 1], {},
                      &Match::reference);
  }
}

bool Weigher::is_explained(const Query& query, std::size_t view) const {
  return std::ranges::any_of(query.matches, [&](const Match& match) {
    return match.kind == Match::kExplains && sees(query, view, match.reference);
  });
}

std::size_t Weigher::take_block(const calls::Batch& batch, std::size_t first_query) {
  const std::size_t views = evidence_spec_->views();
  const std::size_t most_rows = kDistancesPerWindowBase * window_bases_ / (views * clades_.representatives.size()) + 1;
  queries_.clear();
  context_rows_ = 0;
  std::size_t number = first_query;
  for (; number < batch.queries().size() && context_rows_ < most_rows; ++number) {
    if (batch.pieces_of(number).empty()) continue;
    const auto piece = static_cast<std::uint32_t>(batch.pieces_of(number).begin);
    Query& query = queries_.emplace_back(
        Query{number,
              piece,
              batch.text_of(piece),
              std::span(matches_).subspan(match_starts_[piece], match_starts_[piece + 1] - match_starts_[piece]),
              {}});
    for (std::size_t view = 0; view < views && !query.context_row; ++view) {
      if (needs_every_reference() || !is_explained(query, view)) query.context_row = context_rows_++;
    }
  }
  return number;
}

void Weigher::code_contexts(calls::Batch& batch) {
  const std::size_t clades = clades_.representatives.size();
  std::vector<float>& costs = batch.nearness.clade_distances;
  costs.assign(context_rows_ * clades + kRowBytes, 0);
  host_costs_.assign(context_rows_ * kHostModels + kRowBytes, 0);
  const auto code_window = [&] {
    context_coder_.code(index_.context_models(), costs.data(), clades);
    context_coder_.code(host_models(index_.outline().kind), host_costs_.data(), kHostModels);
    context_coder_.clear();
  };
  for (const Query& query : queries_) {
    if (!query.context_row) continue;
    for_each_stretch(query.text, [&](std::string_view stretch, bool /*is_first_mate*/) {
      if (query.text.bases.size() > kLongQueryStepBases) runtime::abandon_if_asked();
      if (context_coder_.bases() >= window_bases_) code_window();
      context_coder_.add(*query.context_row, stretch);
    });
  }
  if (context_rows_ > 0) code_window();

  for (const Query& query : queries_) {
    if (!query.context_row) continue;
    const auto plain_cost = static_cast<float>(kPlainBaseCost * batch.queries()[query.number].evidence_length());
    const auto normalize = [&](std::span<float> own) {
      for (float& cost : own) cost /= plain_cost;
      if (plain_cost == 0) std::ranges::fill(own, 1);
    };
    normalize(std::span(costs).subspan(*query.context_row * clades, clades));
    normalize(std::span(host_costs_).subspan(*query.context_row * kHostModels, kHostModels));
  }
}

Range Weigher::visible_clades(const Query& query, std::size_t view, std::vector<float>& distances) const {
  const std::size_t clades = clades_.representatives.size();
  const std::size_t own = query.context_row.value() * clades;
  if (evidence_spec_->hides_nothing(view)) return {own, own + clades};
  const std::size_t first = distances.size();
  distances.resize(first + clades);
  for (std::size_t clade = 0; clade < clades; ++clade)
    distances[first + clade] = sees(query, view, clades_.representatives[clade]) ? distances[own + clade] : INFINITY;
  return {first, first + clades};
}

// Where its clade's representative is hidden, a reference takes the next clade's model, as if that one were not there.
float Weigher::context_distance(std::span<const float> clades, std::uint32_t reference) const {
  for (std::size_t step = 0, clade = clades_.of_reference[reference]; step < clades.size(); ++step) {
    if (std::isfinite(clades[clade])) return clades[clade];
    clade = clade + 1 == clades.size() ? 0 : clade + 1;
  }
  return 1;
}

void Weigher::offer(const Query& query, std::size_t view, std::uint32_t reference, float distance, bool reversed,
                    calls::Evidence& evidence) const {
  if (distance > evidence.heap(query.piece, view)[0].distance) return;
  const std::uint64_t tie = hash_pair(query.text.tie_seed, index_.references()[reference].identity);
  evidence.offer(query.piece, view, {distance, tie, reference, reversed});
}

void Weigher::weigh_nearest(const Query& query, std::size_t view, calls::Batch& batch) {
  calls::Nearness& nearness = batch.nearness;
  calls::Nearness::Entry& entry = nearness.entry_of(query.number, view);
  entry.is_explained = is_explained(query, view);
  entry.host_distances.fill(1);
  if (!entry.is_explained) {
    entry.clades = visible_clades(query, view, nearness.clade_distances);
    const float* const hosts = &host_costs_[query.context_row.value() * kHostModels];
    for (std::size_t host = 0; host < calls::kHosts.size(); ++host)
      entry.host_distances[host] = std::ranges::min(std::span(hosts + host * kModelsPerHost, kModelsPerHost));
  }
  const std::span<const float> clades = nearness.clades_of(entry);
  entry.copied.begin = nearness.copied.size();
  for (const Match& match : query.matches) {
    const bool stands = entry.is_explained ? match.kind < Match::kDistant : match.kind == Match::kDistant;
    if (!stands || !sees(query, view, match.reference)) continue;
    const float context = context_distance(clades, match.reference);
    nearness.copied.push_back({match.reference, distance_of(match, context), context, match.likeness, match.position});
    offer(query, view, match.reference, nearness.copied.back().distance, match.reversed != 0, batch.evidence);
  }
  entry.copied.end = nearness.copied.size();
  // Among the hits, a representative stands for its clade.
  calls::for_each_near(clades, evidence_spec_->k, [&](std::size_t clade) {
    const std::uint32_t reference = clades_.representatives[clade];
    if (!std::ranges::binary_search(nearness.copied_of(entry), reference, {}, &calls::Nearness::Copied::reference))
      offer(query, view, reference, clades[clade], false, batch.evidence);
  });
}

void Weigher::weigh_every_reference(const Query& query, std::size_t view, calls::Batch& batch) {
  calls::Evidence& evidence = batch.evidence;
  const Range visible = visible_clades(query, view, batch.nearness.clade_distances);
  const auto clades = std::span(batch.nearness.clade_distances).subspan(visible.begin, visible.size());
  auto match = query.matches.begin();
  for (std::uint32_t reference = 0; reference < index_.references().size(); ++reference) {
    if (!sees(query, view, reference)) continue;
    while (match != query.matches.end() && (match->reference < reference || match->kind != Match::kExhaustive)) ++match;
    const bool is_matched = match != query.matches.end() && match->reference == reference;
    const float context = context_distance(clades, reference);
    const float distance = is_matched ? distance_of(*match, context) : context;
    if (evidence_spec_->every_reference)
      offer(query, view, reference, distance, is_matched && match->reversed != 0, evidence);
    if (!evidence_spec_->means || query.text.weight == 0) continue;
    const std::uint32_t cell = evidence_spec_->cells.of_segment[index_.references()[reference].segment];
    evidence.means_of(cell)[view * evidence.owners() + query.number].add(distance);
  }
}

std::size_t Weigher::weigh(calls::Batch& batch, std::size_t first_query, const calls::EvidenceSpec& evidence_spec) {
  evidence_spec_ = &evidence_spec;
  if (first_query == 0) sort_matches(batch);
  const std::size_t end = take_block(batch, first_query);
  batch.nearness.start({first_query, end}, evidence_spec.views());
  code_contexts(batch);
  for (const Query& query : queries_) {
    for (std::size_t view = 0; view < evidence_spec.views(); ++view) {
      if (!evidence_spec.every_reference) weigh_nearest(query, view, batch);
      if (needs_every_reference()) weigh_every_reference(query, view, batch);
    }
  }
  return end;
}

}  // namespace ncdseq::engines::dna
