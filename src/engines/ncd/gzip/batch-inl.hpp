// Up to one text for each lane.

#if defined(NCDSEQ_GZIP_BATCH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_BATCH_INL
#undef NCDSEQ_GZIP_BATCH_INL
#else
#define NCDSEQ_GZIP_BATCH_INL
#endif

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "engines/ncd/gzip/lanes-inl.hpp"
#include "engines/ncd/gzip/text_profile.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

struct Batch {
  /// The batch that starts at `first`.
  static Batch of(std::span<const std::string_view> all_texts, std::size_t first) {
    Batch batch;
    for (const auto text : all_texts.subspan(first, std::min(kLanes, all_texts.size() - first))) {
      batch.add(text, TextProfile::of(text));
    }
    return batch;
  }

  void add(std::string_view text, const TextProfile& profile) {
    texts[size] = text;
    profiles[size] = profile;
    if (profile.is_modelled()) {
      modelled_texts[size] = text;
      bound.bytes = std::max(bound.bytes, profile.bytes);
      bound.letters |= profile.letters;
      bound.busiest_triple = std::max(bound.busiest_triple, profile.busiest_triple);
    } else {
      unmodelled |= LaneSet{1} << size;
    }
    ++size;
  }

  [[nodiscard]] std::span<const std::string_view> modelled() const { return {modelled_texts.data(), size}; }

  /// The lanes where zlib may cut its search short, when joined with another text, given those that relied on its short
  /// search.
  [[nodiscard]] LaneSet searched_in_part(const TextProfile& other, LaneSet short_search) const {
    LaneSet lanes = 0;
    if (bound.joined(other).is_searched_in_full(short_search != 0)) return lanes;
    for (std::size_t lane = 0; lane < size; ++lane) {
      if (!profiles[lane].joined(other).is_searched_in_full(contains(short_search, lane))) lanes |= LaneSet{1} << lane;
    }
    return lanes;
  }

  std::size_t size = 0;
  std::array<std::string_view, kLanes> texts;
  std::array<std::string_view, kLanes> modelled_texts;  // empty in the other lanes
  std::array<TextProfile, kLanes> profiles;
  LaneSet unmodelled = 0;
  TextProfile bound;  // at least as demanding as every modelled text
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
