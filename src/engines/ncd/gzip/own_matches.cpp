#include "engines/ncd/gzip/own_matches.hpp"

#include <algorithm>
#include <limits>

namespace ncdseq::engines::gzip {

WideKey OwnMatchFinder::best_in_bucket(std::string_view text, unsigned position, Stamp source, WideKey previous) const {
  const unsigned limit = std::min<std::size_t>(kMaxMatch, text.size() - position);
  const bool previous_is_whole = match_length(previous) < kMaxMatch;
  WideKey best = 0;
  for (; source >= start_ && match_length(best) < limit; source = earlier_in_bucket_[source - start_]) {
    const unsigned from = source - start_;
    // The rest of the previous position's match is at least as good as any match that also held there.
    if (previous_is_whole && from > first_source_ && text[from - 1] == text[position - 1]) continue;
    unsigned length = 0;
    while (length < limit && text[from + length] == text[position + length]) ++length;
    best = std::max(best, match_key<WideKey>(length, position - from - 1));
  }
  return best;
}

unsigned OwnMatchFinder::find(std::string_view text, Place place, const Seed* seeds, WideKey* keys) {
  if (start_ + text.size() > std::numeric_limits<Stamp>::max()) {
    std::fill(last_of_word_.begin(), last_of_word_.end(), 0);
    std::fill(last_of_bucket_.begin(), last_of_bucket_.end(), 0);
    start_ = 1;
  }
  first_source_ = place == Place::kStartOfInput ? 1 : 0;
  const unsigned start = start_;
  unsigned longest = kMaxWordBases;
  WideKey best = 0;
  if (!text.empty()) keys[0] = 0;
  for (unsigned position = first_source_; position < text.size(); ++position) {
    const Seed seed = seeds[position];
    const unsigned stamp = start + position;
    const WideKey previous = best;

    // The longest prefix of the word that was seen before, above its stamp.
    unsigned seen = 0;
#pragma GCC unroll 8
    for (unsigned bases = kMinMatch; bases <= kMaxWordBases; ++bases) {
      if (seed.word >> 2 * bases == 0) break;
      Stamp& last = last_of_word_[word_prefix(seed.word, bases)];
      const unsigned is_seen = static_cast<int>(start - 1 - last) >> 31;
      seen = std::max(seen, (bases << kGapBits<WideKey> | last) & is_seen);
      last = stamp;
    }
    best = std::max<WideKey>(seen + kOneByte<WideKey> - stamp, previous - kOneByte<WideKey>);

    if (seed.bucket != kNoBucket) {
      const Stamp source = last_of_bucket_[seed.bucket];
      earlier_in_bucket_[position] = source;
      last_of_bucket_[seed.bucket] = stamp;
      if (source >= start) [[unlikely]] {
        best = std::max(best, best_in_bucket(text, position, source, previous));
        longest = std::max(longest, match_length(best));
      }
    }
    keys[position] = best;
  }
  start_ += text.size();
  return longest;
}

}  // namespace ncdseq::engines::gzip
