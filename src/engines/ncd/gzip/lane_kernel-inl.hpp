// Puts the kernel's stages together, with the queries in the lanes or, if they are too few, the references.

#if defined(NCDSEQ_GZIP_LANE_KERNEL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_LANE_KERNEL_INL
#undef NCDSEQ_GZIP_LANE_KERNEL_INL
#else
#define NCDSEQ_GZIP_LANE_KERNEL_INL
#endif

#include <algorithm>
#include <deque>

#include "engines/ncd/gzip/batch-inl.hpp"
#include "engines/ncd/gzip/gzip_kernel.hpp"
#include "engines/ncd/gzip/pair_pricer-inl.hpp"
#include "engines/ncd/gzip/reference_scan-inl.hpp"
#include "engines/ncd/gzip/text_scan-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

class LaneKernel final : public Kernel {
 public:
  [[nodiscard]] std::size_t lanes() const override { return kLanes; }
  [[nodiscard]] Detours detours() const override { return pricer_.detours(); }

  void sizes(std::span<const std::string_view> texts, std::span<std::uint32_t> out) override {
    SymbolCounts counts;
    for (std::size_t first = 0; first < texts.size(); first += kLanes)
      size_alone(Batch::of(texts, first), counts, &out[first]);
  }

  void set_references(std::span<const std::string_view> references) override { references_.assign(references); }

  void set_queries(std::span<const std::string_view> queries, std::span<std::uint32_t> sizes) override {
    queries_ = Batch::of(queries, 0);
    is_indexed_ = false;
    leads_.clear();
    if (queries.empty()) return;
    // zlib is done with a query before it sees the reference, so the query's symbols need mending only once.
    for_each_lane(size_alone(queries_, query_counts_, sizes.data()), [&](std::size_t lane) {
      const BlockCounts& counts = pricer_.serial().first_block(queries_.texts[lane]);
      for (unsigned symbol = 0; symbol < kSymbolSlots; ++symbol) {
        if (symbol != kEndSymbol && query_counts_[symbol].values[lane] != counts[symbol])
          query_counts_.edit(symbol)[lane] = counts[symbol];
      }
    });
  }

  void joined_sizes(Range references, std::span<std::uint32_t> sizes) override {
    if (references.empty() || queries_.size == 0) return;
    if (is_too_few_for_lanes()) {
      score_with_references_in_lanes(references, sizes.data());
    } else {
      score_with_queries_in_lanes(references, sizes.data());
    }
    pricer_.finish();
  }

 private:
  // A query before the references in the lanes.
  struct Lead {
    Lead(std::string_view query, const SymbolCounts& batch_counts, std::size_t lane)
        : automaton(query), counts(batch_counts) {
      counts.spread(lane);
    }

    QueryAutomaton automaton;
    SymbolCounts counts;
  };

  // Leaves the texts' symbols in `counts`, and returns the lanes where zlib may search less and find others.
  LaneSet size_alone(const Batch& batch, SymbolCounts& counts, std::uint32_t* out) {
    counts.reset();
    text_scan_.take(batch.modelled(), Place::kStartOfInput);
    text_scan_.count_alone(batch.bound.letters, counts);
    const LaneSet searched_in_part = batch.searched_in_part({}, text_scan_.relied_on_short_search());
    counts_.assign(counts);
    std::fill_n(out, batch.size, kNoCeiling);
    pricer_.price(counts_, batch.size, batch.unmodelled | searched_in_part,
                  [&](std::size_t lane) { return Pair{nullptr, batch.texts[lane], out + lane}; });
    pricer_.finish();
    return searched_in_part & ~batch.unmodelled;
  }

  // Compares rough cycles for one reference: a pass costs the same however many lanes are empty.
  [[nodiscard]] bool is_too_few_for_lanes() const {
    if (queries_.unmodelled != 0 || queries_.bound.bytes + 1 + references_.longest_bytes() > kWindowBytes) return false;
    const std::size_t reference_bytes = references_.mean_bytes();
    const std::size_t pass_cycles = 2000 + 25 * reference_bytes;
    const std::size_t lanes = std::min(kLanes, references_.profiled().size());
    const std::size_t pair_cycles = 2 * pass_cycles / lanes + 2 * reference_bytes;
    // Either way needs the references' own matches, but only the queries' lanes keep them.
    if (!references_.was_prepared()) return queries_.size * pair_cycles < pass_cycles + 10 * reference_bytes;
    return queries_.size * pair_cycles + TextScan::search_cycles(reference_bytes) / lanes < pass_cycles;
  }

  void score_with_references_in_lanes(Range range, std::uint32_t* out) {
    while (leads_.size() < queries_.size)
      leads_.emplace_back(queries_.texts[leads_.size()], query_counts_, leads_.size());
    const auto references = references_.profiled().subspan(range.begin, range.size());
    for (std::size_t first = 0; first < references.size(); first += kLanes) {
      Batch batch;
      for (const Reference& reference : references.subspan(first, std::min(kLanes, references.size() - first))) {
        batch.add(reference.text, reference.profile);
      }
      text_scan_.take(batch.modelled(), Place::kAfterJoin);
      for (std::size_t query = 0; query < queries_.size; ++query) {
        counts_.assign(leads_[query].counts);
        LaneSet unmodelled =
            batch.unmodelled | text_scan_.count_behind(leads_[query].automaton, batch.bound.letters, counts_);
        unmodelled |= batch.searched_in_part(queries_.profiles[query], text_scan_.relied_on_short_search());
        pricer_.price(counts_, batch.size, unmodelled, [&](std::size_t lane) {
          return Pair{&queries_.texts[query], batch.texts[lane], out + (first + lane) * queries_.size + query};
        });
      }
    }
  }

  void score_with_queries_in_lanes(Range range, std::uint32_t* out) {
    const unsigned word_bases = word_bases_for(queries_.bound.bytes);
    const bool are_new = !references_.was_prepared();
    const auto references = references_.prepared(word_bases);
    for (std::size_t first = 0; are_new && first < references.size(); first += kLanes) {
      text_scan_.find_own_matches(references.subspan(first, std::min(kLanes, references.size() - first)));
    }
    if (!std::exchange(is_indexed_, true)) index_.build(queries_.modelled(), word_bases);
    for (std::size_t i = 0; i < range.size(); ++i)
      score_reference(references[range.begin + i], out + i * queries_.size);
  }

  HWY_NOINLINE void score_reference(const Reference& reference, std::uint32_t* out) {
    const auto pair_in = [&](std::size_t lane) { return Pair{&queries_.texts[lane], reference.text, out + lane}; };
    if (!reference.profile.is_modelled()) {
      for (std::size_t lane = 0; lane < queries_.size; ++lane) pricer_.price_serially(pair_in(lane));
      return;
    }
    const TextProfile bound = queries_.bound.joined(reference.profile);
    const LaneSet short_search = count_symbols(reference, bound);
    LaneSet unmodelled = queries_.unmodelled | queries_.searched_in_part(reference.profile, short_search);
    for (std::size_t lane = 0; bound.bytes > kWindowBytes && lane < queries_.size; ++lane) {
      if (may_match_at_window_edge(queries_.texts[lane], reference.text)) unmodelled |= LaneSet{1} << lane;
    }
    pricer_.price(counts_, queries_.size, unmodelled, pair_in);
  }

  // Returns the lanes that relied on the short search.
  LaneSet count_symbols(const Reference& reference, const TextProfile& joined) {
    counts_.assign(query_counts_);
    if (byte_scan_.count(index_, reference, joined, counts_)) return byte_scan_.relied_on_short_search();
    counts_.assign(query_counts_);
    wide_scan_.count(index_, reference, joined, counts_);
    return wide_scan_.relied_on_short_search();
  }

  ReferenceScan<std::uint8_t> byte_scan_;
  ReferenceScan<std::uint16_t> wide_scan_;
  TextScan text_scan_;
  PairPricer pricer_;
  SymbolCounts query_counts_;
  SymbolCounts counts_;
  Batch queries_;
  ReferenceSet references_;
  QueryIndex index_{kLanes};
  bool is_indexed_ = false;
  std::deque<Lead> leads_;
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
