#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engines/ncd/gzip/match_key.hpp"
#include "engines/ncd/gzip/seeds.hpp"
#include "engines/ncd/gzip/text_profile.hpp"

namespace ncdseq::engines::gzip {

/// So many seeds and own matches past any position may be fetched early: the next stretch, or the next read.
inline constexpr std::size_t kLookAhead = 200;

/// What the kernel needs of a reference, whatever the query.
struct Reference {
  std::string_view text;
  TextProfile profile;
  unsigned longest_own_match = 0;
  /// These three are null unless the profile is modelled. Past the text they hold what matches nothing.
  const char* padded_text = nullptr;
  const Seed* seeds = nullptr;
  OwnMatch* own_matches = nullptr;
};

class ReferenceSet {
 public:
  void assign(std::span<const std::string_view> texts);

  /// The references with their texts and profiles only.
  [[nodiscard]] std::span<const Reference> profiled() const { return references_; }

  /// Roughly: texts that are not modelled count as empty.
  [[nodiscard]] std::size_t mean_bytes() const { return positions_ / references_.size(); }
  [[nodiscard]] std::size_t longest_bytes() const { return longest_bytes_; }

  [[nodiscard]] bool was_prepared() const { return word_bases_ != 0; }
  /// The references with seeds for words of this size. Repeating the last size costs nothing. The first time, their own
  /// matches are left for the caller to fill in.
  std::span<Reference> prepared(unsigned word_bases);

 private:
  std::vector<Reference> references_;
  std::size_t positions_ = 0;
  std::size_t longest_bytes_ = 0;
  unsigned word_bases_ = 0;
  std::string padded_texts_;
  std::vector<Seed> seeds_;
  std::vector<OwnMatch> own_matches_;
};

}  // namespace ncdseq::engines::gzip
