// Puts the kernel's stages together, and hands zlib whatever they do not model.

#if defined(NCDSEQ_GZIP_LANE_KERNEL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_LANE_KERNEL_INL
#undef NCDSEQ_GZIP_LANE_KERNEL_INL
#else
#define NCDSEQ_GZIP_LANE_KERNEL_INL
#endif

#include <algorithm>
#include <array>

#include "distance/gzip/block_pricer-inl.hpp"
#include "distance/gzip/gzip_kernel.hpp"
#include "distance/gzip/reference_scan-inl.hpp"
#include "distance/gzip/text_scan-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::distance::gzip::HWY_NAMESPACE {

/// Up to one text for each lane.
struct Batch {
  explicit Batch(std::span<const std::string_view> all_texts, std::size_t first)
      : texts(all_texts.subspan(first, std::min(kLanes, all_texts.size() - first))) {
    for (std::size_t lane = 0; lane < texts.size(); ++lane) {
      const TextProfile& profile = profiles[lane] = TextProfile::of(texts[lane]);
      if (!profile.is_modelled()) {
        unmodelled |= LaneSet{1} << lane;
        continue;
      }
      modelled_texts[lane] = texts[lane];
      bound.bytes = std::max(bound.bytes, profile.bytes);
      bound.letters |= profile.letters;
      bound.busiest_triple = std::max(bound.busiest_triple, profile.busiest_triple);
    }
  }

  [[nodiscard]] std::span<const std::string_view> modelled() const { return {modelled_texts.data(), texts.size()}; }

  std::span<const std::string_view> texts;
  std::array<TextProfile, kLanes> profiles;
  std::array<std::string_view, kLanes> modelled_texts;  // empty in the other lanes
  LaneSet unmodelled = 0;
  TextProfile bound;  // at least as demanding as every modelled text
};

class LaneKernel final : public Kernel {
 public:
  [[nodiscard]] std::size_t lanes() const override { return kLanes; }
  [[nodiscard]] std::uint64_t zlib_calls() const override { return zlib_calls_; }

  void sizes(std::span<const std::string_view> texts, std::span<std::uint32_t> out) override {
    for (std::size_t first = 0; first < texts.size(); first += kLanes) {
      const Batch batch(texts, first);
      counts_.reset();
      text_scan_.count(batch.modelled(), batch.bound.letters, finder_, counts_);
      const LaneSet short_search = text_scan_.relied_on_short_search();
      const LaneSet unsure = pricer_.price(counts_, sizes_);
      for (std::size_t lane = 0; lane < batch.texts.size(); ++lane) {
        const bool is_exact = !has(unsure, lane) && holds(batch.profiles[lane], has(short_search, lane));
        out[first + lane] = is_exact ? sizes_[lane] : zlib().size(batch.texts[lane]);
      }
    }
  }

  void set_references(std::span<const std::string_view> references) override { references_.assign(references); }

  void joined_sizes(std::span<const std::string_view> queries, std::span<std::uint32_t> out) override {
    for (std::size_t first = 0; first < queries.size(); first += kLanes) {
      const Batch batch(queries, first);
      const unsigned word_bases = word_bases_for(batch.bound.bytes);
      index_.build(batch.modelled(), word_bases);
      query_counts_.reset();
      text_scan_.count(batch.modelled(), batch.bound.letters, finder_, query_counts_);
      query_short_search_ = text_scan_.relied_on_short_search();
      std::size_t next = first;
      for (const Reference& reference : references_.prepared(word_bases, finder_)) {
        score(batch, reference, &out[next]);
        next += queries.size();
      }
    }
  }

 private:
  static bool has(LaneSet lanes, std::size_t lane) { return (lanes >> lane & 1) != 0; }

  static bool holds(const TextProfile& profile, bool relied_on_short_search) {
    return profile.is_modelled() && !(relied_on_short_search && profile.may_cut_short_search());
  }

  LibraryCompressor& zlib() {
    ++zlib_calls_;
    return *zlib_;
  }

  void score(const Batch& batch, const Reference& reference, std::uint32_t* out) {
    const TextProfile bound = batch.bound.joined(reference.profile);
    LaneSet unsure = ~LaneSet{0};
    LaneSet short_search = 0;
    if (reference.profile.is_modelled()) {
      short_search = query_short_search_ | count_symbols(reference, bound.bytes);
      unsure = batch.unmodelled | pricer_.price(counts_, sizes_);
      std::copy_n(sizes_.values, batch.texts.size(), out);
    }
    if (unsure == 0 && holds(bound, short_search != 0)) [[likely]]
      return;
    for (std::size_t lane = 0; lane < batch.texts.size(); ++lane) {
      if (has(unsure, lane) || !holds(batch.profiles[lane].joined(reference.profile), has(short_search, lane))) {
        out[lane] = zlib().joined_size(batch.texts[lane], reference.text);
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
  SymbolCounts counts_;
  ShortRow sizes_;
  LaneSet query_short_search_ = 0;
  OwnMatchFinder finder_;
  ReferenceSet references_;
  QueryIndex index_{kLanes};
  std::unique_ptr<LibraryCompressor> zlib_ = make_zlib();
  std::uint64_t zlib_calls_ = 0;
};

}  // namespace ncdseq::distance::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
