#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "distance/dna/base_copies.hpp"
#include "distance/dna/context_model.hpp"
#include "distance/dna/protein_copies.hpp"
#include "ncdseq/distance/dna_model.hpp"

namespace ncdseq::distance::dna {
namespace {

// Long queries are coded in pieces, which keeps time linear, scratch memory bounded and sums within 32 bits.
constexpr std::size_t kMaxPieceBases = 4096;

// How many pieces share a pass over the context tables.
constexpr std::size_t kGroupPieces = 64;

struct Piece {
  std::string_view text;
  std::size_t query;
  bool ends_query;
};

void cut_into_pieces(std::span<const std::string_view> queries, std::vector<Piece>& pieces) {
  pieces.clear();
  for (std::size_t query = 0; query < queries.size(); ++query) {
    std::string_view rest = queries[query];
    for (std::size_t left = std::max<std::size_t>(1, (rest.size() + kMaxPieceBases - 1) / kMaxPieceBases); left > 0;
         --left) {
      pieces.push_back({rest.substr(0, rest.size() / left), query, left == 1});
      rest.remove_prefix(pieces.back().text.size());
    }
  }
}

}  // namespace

struct Scorer::State {
  void add_piece(const Strands& piece, bool both_strands, std::span<std::int32_t> costs);

  Part part;
  ContextCoder context_coder;
  BaseCopyFinder base_finder;
  ProteinCopyFinder protein_finder;
  Chainer chainer;
  std::vector<Piece> pieces;
  std::array<Strands, kGroupPieces> group;
  std::vector<std::int32_t> group_costs;
  std::vector<Copy> copies;
  // Of the current query so far, for each reference:
  std::vector<std::int64_t> query_costs;
  std::vector<std::int64_t> reversed_lead;
};

/// Takes a piece's copies off its `costs` under the context models, and adds the result to the current query.
void Scorer::State::add_piece(const Strands& piece, bool both_strands, std::span<std::int32_t> costs) {
  copies.clear();
  base_finder.find(part, piece, copies);
  protein_finder.find(part, piece, copies);
  if (!both_strands) std::erase_if(copies, [](const Copy& copy) { return copy.reversed; });

  // Copies save a share of the plain cost, and the context model codes the rest.
  const auto plain_cost = static_cast<std::int64_t>(kPlainBaseCost * piece[0].size());
  for (const Chain& chain : chainer.chain(part, copies, piece[0].size())) {
    costs[chain.reference] -=
        std::int64_t{costs[chain.reference]} * std::min<std::int64_t>(chain.saving, plain_cost) / plain_cost;
    reversed_lead[chain.reference] += chain.reversed ? chain.saving : -chain.saving;
  }
  for (std::size_t reference = 0; reference < costs.size(); ++reference) query_costs[reference] += costs[reference];
}

Scorer::Scorer() : state_(std::make_unique<State>()) {}
Scorer::Scorer(Scorer&&) noexcept = default;
Scorer& Scorer::operator=(Scorer&&) noexcept = default;
Scorer::~Scorer() = default;

void Scorer::load(std::span<const std::byte> part) { state_->part = view_part(part); }

std::size_t Scorer::references() const { return state_->part.lengths.size(); }

void Scorer::code_lengths(std::span<const std::string_view> queries, bool both_strands, std::span<std::int64_t> out,
                          std::span<std::uint8_t> reversed) {
  const std::size_t count = references();
  if (out.size() < count * queries.size() || (!reversed.empty() && reversed.size() < count * queries.size())) {
    throw std::invalid_argument("code_lengths needs room for every pair of a query and a reference");
  }
  if (count == 0) return;
  State& state = *state_;
  state.query_costs.assign(count, 0);
  state.reversed_lead.assign(count, 0);
  cut_into_pieces(queries, state.pieces);
  for (std::size_t first = 0; first < state.pieces.size(); first += kGroupPieces) {
    const std::span pieces =
        std::span(state.pieces).subspan(first, std::min(kGroupPieces, state.pieces.size() - first));
    for (std::size_t i = 0; i < pieces.size(); ++i) encode_strands(pieces[i].text, state.group[i]);
    state.group_costs.resize(pieces.size() * count);
    state.context_coder.code(state.part, std::span(state.group).first(pieces.size()), state.group_costs);

    for (std::size_t i = 0; i < pieces.size(); ++i) {
      state.add_piece(state.group[i], both_strands, std::span(state.group_costs).subspan(i * count, count));
      if (!pieces[i].ends_query) continue;
      for (std::size_t reference = 0; reference < count; ++reference) {
        const std::size_t pair = reference * queries.size() + pieces[i].query;
        out[pair] = std::exchange(state.query_costs[reference], 0);
        const bool is_reversed = std::exchange(state.reversed_lead[reference], 0) > 0;
        if (!reversed.empty()) reversed[pair] = is_reversed ? 1 : 0;
      }
    }
  }
}

double temperature(std::uint64_t query_length) {
  // The power 3/4 by square roots, which round alike everywhere.
  const double reads = static_cast<double>(query_length) / 126;
  return 0.9 + std::sqrt(reads * std::sqrt(reads));
}

}  // namespace ncdseq::distance::dna
