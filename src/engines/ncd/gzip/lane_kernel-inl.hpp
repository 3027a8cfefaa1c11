// Puts the kernel's stages together, and hands zlib whatever they do not model.

#if defined(NCDSEQ_GZIP_LANE_KERNEL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_LANE_KERNEL_INL
#undef NCDSEQ_GZIP_LANE_KERNEL_INL
#else
#define NCDSEQ_GZIP_LANE_KERNEL_INL
#endif

#include <algorithm>
#include <string>

#include "engines/ncd/gzip/batch-inl.hpp"
#include "engines/ncd/gzip/block_pricer-inl.hpp"
#include "engines/ncd/gzip/gzip_kernel.hpp"
#include "engines/ncd/gzip/reference_scan-inl.hpp"
#include "engines/ncd/gzip/text_scan-inl.hpp"
#include "engines/ncd/gzip/zlib_fallback.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

class LaneKernel final : public Kernel {
 public:
  [[nodiscard]] std::size_t lanes() const override { return kLanes; }
  [[nodiscard]] std::uint64_t zlib_calls() const override { return zlib_.calls(); }

  void sizes(std::span<const std::string_view> texts, std::span<std::uint32_t> out) override {
    for (std::size_t first = 0; first < texts.size(); first += kLanes) {
      counts_.reset();
      score_texts({}, 0, Batch::of(texts, first), &out[first], 1);
    }
  }

  void set_references(std::span<const std::string_view> references) override { references_.assign(references); }

  void joined_sizes(std::span<const std::string_view> queries, std::span<std::uint32_t> out) override {
    if (references_.profiled().empty()) return;
    for (std::size_t first = 0; first < queries.size(); first += kLanes) {
      const Batch batch = Batch::of(queries, first);
      query_counts_.reset();
      text_scan_.count({}, batch.modelled(), batch.bound.letters, finder_, query_counts_);
      query_short_search_ = text_scan_.relied_on_short_search();
      if (is_too_few_for_lanes(batch)) {
        score_with_references_in_lanes(batch, &out[first], queries.size());
      } else {
        score_with_queries_in_lanes(batch, &out[first], queries.size());
      }
    }
  }

 private:
  // Compares rough cycles for one reference: a pass costs the same however many lanes are empty.
  [[nodiscard]] bool is_too_few_for_lanes(const Batch& queries) const {
    if (queries.unmodelled != 0 || queries.bound.bytes + 1 + references_.longest_bytes() > kWindowBytes) return false;
    const std::size_t reference_bytes = references_.mean_bytes();
    const auto pass_cycles = [](std::size_t positions) { return 5000 + 60 * positions; };
    const std::size_t joined_bytes = queries.bound.bytes + 1 + reference_bytes;
    const std::size_t lanes = std::min(kLanes, references_.profiled().size());
    const std::size_t search_cycles = std::min(TextScan::diagonal_cycles(queries.bound.bytes + 1, reference_bytes),
                                               TextScan::index_cycles(joined_bytes * lanes));
    const std::size_t copy_cycles = reference_bytes;
    const std::size_t pair_cycles = (search_cycles + pass_cycles(reference_bytes)) / lanes + copy_cycles;
    return queries.size * pair_cycles < pass_cycles(reference_bytes);
  }

  // `counts_` holds the symbols of `lead`, and `short_search` the lanes where they relied on it. The batch's profiles
  // take the lead in.
  void score_texts(std::string_view lead, LaneSet short_search, const Batch& batch, std::uint32_t* out,
                   std::size_t stride) {
    text_scan_.count(lead, batch.modelled(), batch.bound.letters, finder_, counts_);
    short_search |= text_scan_.relied_on_short_search();
    const LaneSet unsure = batch.unmodelled | pricer_.price(counts_, sizes_);
    for (std::size_t lane = 0; lane < batch.size; ++lane) {
      const bool is_exact =
          !contains(unsure, lane) && batch.profiles[lane].is_searched_in_full(contains(short_search, lane));
      out[lane * stride] = is_exact ? sizes_[lane] : zlib_.size(lead, batch.texts[lane]);
    }
  }

  void score_with_references_in_lanes(const Batch& queries, std::uint32_t* out, std::size_t stride) {
    const auto references = references_.profiled();
    for (std::size_t query = 0; query < queries.size; ++query) {
      const std::string lead = std::string(queries.texts[query]) + kJoin;
      const LaneSet short_search = contains(query_short_search_, query) ? ~LaneSet{0} : 0;
      lead_counts_.assign(query_counts_);
      lead_counts_.spread(query);
      for (std::size_t first = 0; first < references.size(); first += kLanes) {
        Batch pairs;
        for (const Reference& reference : references.subspan(first, std::min(kLanes, references.size() - first))) {
          pairs.add(reference.text, queries.profiles[query].joined(reference.profile));
        }
        counts_.assign(lead_counts_);
        score_texts(lead, short_search, pairs, out + first * stride + query, stride);
      }
    }
  }

  void score_with_queries_in_lanes(const Batch& queries, std::uint32_t* out, std::size_t stride) {
    const unsigned word_bases = word_bases_for(queries.bound.bytes);
    index_.build(queries.modelled(), word_bases);
    const bool are_new = !references_.was_prepared();
    const auto references = references_.prepared(word_bases);
    for (std::size_t first = 0; are_new && first < references.size(); first += kLanes) {
      text_scan_.find_own_matches(references.subspan(first, std::min(kLanes, references.size() - first)), finder_);
    }
    for (std::size_t i = 0; i < references.size(); ++i) score_reference(queries, references[i], out + i * stride);
  }

  void score_reference(const Batch& batch, const Reference& reference, std::uint32_t* out) {
    const TextProfile bound = batch.bound.joined(reference.profile);
    LaneSet unsure = ~LaneSet{0};
    LaneSet short_search = 0;
    if (reference.profile.is_modelled()) {
      short_search = query_short_search_ | count_symbols(reference, bound.bytes);
      unsure = batch.unmodelled | pricer_.price(counts_, sizes_);
      std::copy_n(sizes_.values, batch.size, out);
    }
    if (unsure == 0 && bound.is_searched_in_full(short_search != 0) && bound.bytes <= kWindowBytes) return;
    for (std::size_t lane = 0; lane < batch.size; ++lane) {
      if (contains(unsure, lane) ||
          !batch.profiles[lane].joined(reference.profile).is_searched_in_full(contains(short_search, lane)) ||
          may_match_at_window_edge(batch.texts[lane], reference.text)) {
        out[lane] = zlib_.joined_size(batch.texts[lane], reference.text);
      }
    }
  }

  // Returns the lanes that relied on the short search.
  LaneSet count_symbols(const Reference& reference, std::size_t joined_bytes) {
    if (joined_bytes <= kOneByte<NarrowKey> && reference.longest_own_match <= kLongestMatch<NarrowKey>) {
      counts_.assign(query_counts_);
      if (narrow_scan_.count(index_, reference, joined_bytes, counts_)) return 0;
    }
    counts_.assign(query_counts_);
    wide_scan_.count(index_, reference, joined_bytes, counts_);
    return wide_scan_.relied_on_short_search();
  }

  ReferenceScan<NarrowKey> narrow_scan_;
  ReferenceScan<WideKey> wide_scan_;
  TextScan text_scan_;
  BlockPricer pricer_;
  SymbolCounts query_counts_;
  SymbolCounts lead_counts_;
  SymbolCounts counts_;
  ShortRow sizes_;
  LaneSet query_short_search_ = 0;
  OwnMatchFinder finder_;
  ReferenceSet references_;
  QueryIndex index_{kLanes};
  ZlibFallback zlib_;
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
