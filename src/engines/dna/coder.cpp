#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

#include "engines/dna/base_copies.hpp"
#include "engines/dna/context_model.hpp"
#include "engines/dna/protein_copies.hpp"
#include "ncdseq/engines/dna/dna_model.hpp"

namespace ncdseq::engines::dna {
namespace {

struct QueryStretch {
  std::string_view text;
  std::size_t query;
  std::size_t mate;
};

}  // namespace

struct Coder::State {
  void cut_into_pieces();
  void open_window(std::size_t piece);
  void open_run(std::size_t piece);
  void subtract_copies(std::size_t piece, bool both_strands, std::int64_t* lengths, std::size_t stride);

  std::size_t window_bases = 0;
  Part part;
  std::vector<std::array<std::string, 2>> queries;
  std::vector<QueryStretch> pieces;
  std::vector<std::size_t> first_pieces;  // Of each query, then the end.
  std::vector<std::size_t> window_starts;
  Range window;  // The pieces that are prepared, and screened together.
  Range run;     // Those of them that share a pass over the context tables.
  bool is_screened = false;

  std::vector<Strands> strands;
  ContextCoder context_coder;
  BaseCopyFinder base_finder;
  ProteinCopyFinder protein_finder;
  Chainer chainer;
  std::vector<Copy> copies;
  std::vector<std::int32_t> costs;  // Of the run under the context models, reference by reference.
  std::vector<Match> matches;
  std::vector<std::size_t> last_matches;  // Of each reference: its place plus one.
};

void Coder::State::cut_into_pieces() {
  pieces.clear();
  first_pieces.assign(1, 0);
  window_starts.assign(1, 0);
  window = run = {};
  std::size_t bases = 0;
  for (std::size_t query = 0; query < queries.size(); ++query) {
    for (const std::size_t mate : {0, 1}) {
      std::string_view rest = queries[query][mate];
      for (std::size_t left = (rest.size() + kMaxPieceBases - 1) / kMaxPieceBases; left > 0; --left) {
        if (bases >= window_bases) window_starts.push_back(pieces.size()), bases = 0;
        pieces.push_back({rest.substr(0, rest.size() / left), query, mate});
        rest.remove_prefix(pieces.back().text.size());
        bases += pieces.back().text.size();
      }
    }
    first_pieces.push_back(pieces.size());
  }
  window_starts.push_back(pieces.size());
}

/// Makes ready the window that holds `piece`.
void Coder::State::open_window(std::size_t piece) {
  if (!window.contains(piece)) {
    const auto end = std::upper_bound(window_starts.begin(), window_starts.end(), piece);
    window = {end[-1], end[0]};
    strands.resize(window.size());
    for (std::size_t i = 0; i < strands.size(); ++i) encode_strands(pieces[window.begin + i].text, strands[i]);
    context_coder.prepare(strands);
    base_finder.prepare(strands);
    protein_finder.prepare(strands);
    is_screened = false;
  }
  if (!std::exchange(is_screened, true) && part.has_seeds()) protein_finder.screen(part);
}

void Coder::State::open_run(std::size_t piece) {
  if (run.contains(piece)) return;
  open_window(piece);
  const std::size_t height = 2 * window_bases / part.lengths.size() + 1;  // Their costs take 8 bytes a window base.
  run.begin = piece - (piece - window.begin) % height;
  run.end = std::min(run.begin + height, window.end);
  costs.resize(part.lengths.size() * run.size());
  context_coder.code(part, {run.begin - window.begin, run.end - window.begin}, costs);
}

/// Takes a piece's copies off its query's code lengths, which lie `stride` apart.
void Coder::State::subtract_copies(std::size_t piece, bool both_strands, std::int64_t* lengths, std::size_t stride) {
  copies.clear();
  protein_finder.find(part, piece - window.begin, copies);
  base_finder.find(part, piece - window.begin, protein_finder.anchors(), copies);
  if (!both_strands) std::erase_if(copies, [](const Copy& copy) { return copy.reversed; });

  if (copies.empty()) return;

  const std::int64_t bases = known_bases(strands[piece - window.begin][0]);
  const std::int64_t plain_cost = kPlainBaseCost * bases;
  for (const Chain& chain : chainer.chain(part, copies, bases)) {
    // Copies save a share of the plain cost. The context model codes the rest, but has no say where a near copy
    // explains the bases: references that hold the same sequence must tie.
    const std::int64_t context_cost = costs[chain.reference * run.size() + piece - run.begin];
    const std::int64_t cost = context_cost + (plain_cost - context_cost) * chain.explained_bases / bases;
    lengths[chain.reference * stride] += cost - cost * chain.saving / plain_cost - context_cost;

    std::size_t& last = last_matches[chain.reference];
    if (last == 0 || matches[last - 1].query != pieces[piece].query) {
      matches.push_back({pieces[piece].query, chain.reference});
      last = matches.size();
    }
    Match& match = matches[last - 1];
    match.saving += chain.saving;
    if (pieces[piece].mate == 0) match.reversed_lead += chain.reversed ? chain.saving : -chain.saving;
    match.differences += chain.differences;
  }
}

Coder::Coder(std::size_t window_bases) : state_(std::make_unique<State>()) { state_->window_bases = window_bases; }
Coder::Coder(Coder&&) noexcept = default;
Coder& Coder::operator=(Coder&&) noexcept = default;
Coder::~Coder() = default;

void Coder::load(std::span<const std::byte> part) {
  state_->part = view_part(part);
  state_->is_screened = false;
  state_->run = {};
  if (state_->part.has_seeds()) state_->base_finder.load(state_->part);
}

std::size_t Coder::references() const { return state_->part.lengths.size(); }

void Coder::take(std::span<const Mates> queries) {
  const auto same = [](const Mates& mates, const auto& taken) { return std::ranges::equal(mates, taken); };
  if (std::ranges::equal(queries, state_->queries, same)) return;
  state_->queries.resize(queries.size());
  for (std::size_t i = 0; i < queries.size(); ++i) std::ranges::copy(queries[i], state_->queries[i].begin());
  state_->cut_into_pieces();
}

std::span<const Match> Coder::code_lengths(Range queries, bool both_strands, std::span<std::int64_t> out) {
  State& state = *state_;
  const std::size_t count = references();
  const std::size_t pairs = count * queries.size();
  if (queries.end > state.queries.size()) throw std::invalid_argument("code_lengths was not given those queries");
  if (out.size() < pairs)
    throw std::invalid_argument("code_lengths needs room for every pair of a query and a reference");
  if (pairs == 0) return {};
  std::fill_n(out.begin(), pairs, 0);
  state.matches.clear();
  state.last_matches.assign(count, 0);

  const std::size_t end = state.first_pieces[queries.end];
  for (Range some{state.first_pieces[queries.begin], 0}; some.begin < end; some.begin = some.end) {
    state.open_run(some.begin);
    some.end = std::min(end, state.run.end);
    const std::span pieces = std::span(state.pieces).subspan(some.begin, some.size());
    for (std::size_t reference = 0; reference < count; ++reference) {
      const std::int32_t* cost = &state.costs[reference * state.run.size() + some.begin - state.run.begin];
      std::int64_t* const row = &out[reference * queries.size()];
      for (const QueryStretch& piece : pieces) row[piece.query - queries.begin] += *cost++;
    }
    for (std::size_t piece = some.begin; piece < some.end && state.part.has_seeds(); ++piece)
      state.subtract_copies(piece, both_strands, &out[state.pieces[piece].query - queries.begin], queries.size());
  }
  return state.matches;
}

}  // namespace ncdseq::engines::dna
