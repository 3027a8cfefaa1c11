#include "engines/ncd/gzip/reference_set.hpp"

#include <algorithm>

namespace ncdseq::engines::gzip {
namespace {

// The parser takes three positions at a time, and looks one further.
constexpr std::size_t kPadding = 4;
constexpr char kEndOfReference = '\1';

}  // namespace

void ReferenceSet::assign(std::span<const std::string_view> texts) {
  references_.clear();
  positions_ = 0;
  longest_bytes_ = 0;
  word_bases_ = 0;
  for (const auto text : texts) {
    Reference& reference = references_.emplace_back(text, TextProfile::of(text));
    if (reference.profile.is_modelled()) positions_ += text.size() + kPadding;
    longest_bytes_ = std::max(longest_bytes_, text.size());
  }
}

std::span<Reference> ReferenceSet::prepared(unsigned word_bases) {
  if (word_bases == word_bases_) return references_;
  const bool is_first_use = !was_prepared();
  word_bases_ = word_bases;
  if (is_first_use) {
    padded_texts_.assign(positions_ + kOverread, kEndOfReference);
    seeds_.resize(std::max(seeds_.size(), positions_ + kLookAhead));
    own_matches_.resize(seeds_.size());
  }
  std::size_t start = 0;
  for (Reference& reference : references_) {
    if (!reference.profile.is_modelled()) continue;
    const std::string_view text = reference.text;
    std::fill_n(&seeds_[start + text.size()], kPadding, Seed{});
    find_seeds(text, word_bases, &seeds_[start]);
    if (is_first_use) {
      std::copy(text.begin(), text.end(), &padded_texts_[start]);
      std::fill_n(&own_matches_[start + text.size()], kPadding, OwnMatch{});
      reference.padded_text = &padded_texts_[start];
      reference.seeds = &seeds_[start];
      reference.own_matches = &own_matches_[start];
    }
    start += text.size() + kPadding;
  }
  return references_;
}

}  // namespace ncdseq::engines::gzip
