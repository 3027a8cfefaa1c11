#include "engines/ncd/gzip/own_matches.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace ncdseq::engines::gzip {

MatchKey OwnMatchFinder::best_in_bucket(std::string_view text, unsigned position, Stamp source,
                                        MatchKey previous) const {
  const unsigned limit = std::min<std::size_t>(kMaxMatch, text.size() - position);
  const bool previous_is_whole = match_length(previous) < kMaxMatch;
  MatchKey best = 0;
  for (; source >= start_ && match_length(best) < limit; source = earlier_in_bucket_[source - start_]) {
    const unsigned from = source - start_;
    // The rest of the previous position's match is at least as good as any match that also held there.
    if (previous_is_whole && from > first_source_ && text[from - 1] == text[position - 1]) continue;
    unsigned length = 0;
    while (length < limit && text[from + length] == text[position + length]) ++length;
    best = std::max(best, match_key(length, position - from - 1));
  }
  return best;
}

void OwnMatchFinder::find(std::string_view text, Place place, const Seed* seeds, OwnMatch* matches) {
  if (start_ + text.size() > std::numeric_limits<Stamp>::max()) {
    std::fill(last_of_word_.begin(), last_of_word_.end(), 0);
    std::fill(last_of_bucket_.begin(), last_of_bucket_.end(), 0);
    start_ = 1;
  }
  first_source_ = place == Place::kStartOfInput ? 1 : 0;
  const unsigned start = start_;
  Stamp* const last_of_word = last_of_word_.data();
  MatchKey best = 0;
  if (!text.empty()) matches[0] = {};
  for (unsigned position = first_source_; position < text.size(); ++position) {
    const Seed seed = seeds[position];
    const unsigned stamp = start + position;
    const MatchKey previous = best;

    // The longest prefix of the word that was seen before, above its stamp.
    unsigned seen = 0;
    const auto look_up = [&](unsigned bases) {
      const unsigned last = std::exchange(last_of_word[word_prefix(seed.word, bases)], stamp);
      const unsigned is_seen = static_cast<int>(start - 1 - last) >> 31;
      seen = std::max(seen, (bases << kGapBits | last) & is_seen);
    };
    if (seed.word >= word_prefix(0, kMaxWordBases)) [[likely]] {
#pragma GCC unroll 8
      for (unsigned bases = kMinMatch; bases <= kMaxWordBases; ++bases) look_up(bases);
    } else {
      for (unsigned bases = kMinMatch; seed.word >= word_prefix(0, bases); ++bases) look_up(bases);
    }
    best = std::max<MatchKey>(seen + kOneByte - stamp, previous - kOneByte);

    if (seed.bucket != kNoBucket) {
      const Stamp source = last_of_bucket_[seed.bucket];
      earlier_in_bucket_[position] = source;
      last_of_bucket_[seed.bucket] = stamp;
      if (source >= start) [[unlikely]] {
        best = std::max(best, best_in_bucket(text, position, source, previous));
      }
    }
    matches[position] = OwnMatch::of(best);
  }
  start_ += text.size();
}

}  // namespace ncdseq::engines::gzip
