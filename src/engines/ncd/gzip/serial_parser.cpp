#include "engines/ncd/gzip/serial_parser.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace ncdseq::engines::gzip {
namespace {

static_assert(std::endian::native == std::endian::little);

std::uint64_t eight_bytes(const char* text) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text, sizeof bytes);
  return bytes;
}

unsigned zlib_hash(std::uint64_t bytes) {
  return (bytes << 10 & 0x7C00) ^ (bytes >> 3 & 0x1FE0) ^ (bytes >> 16 & 0xFF);
}

unsigned word_hash(std::uint64_t bytes, unsigned word_bytes) {
  if (word_bytes == kMinMatch) return zlib_hash(bytes);
  return (bytes << (64 - 8 * word_bytes) >> (64 - 8 * word_bytes)) * 0x9E3779B97F4A7C15 >> 49;
}

unsigned common_length(const char* source, const char* text) {
  for (unsigned length = 0; length < kMaxMatch; length += 8) {
    const std::uint64_t differences = eight_bytes(source + length) ^ eight_bytes(text + length);
    if (differences != 0) return std::min(kMaxMatch, length + std::countr_zero(differences) / 8);
  }
  return kMaxMatch;
}

}  // namespace

[[gnu::always_inline]] inline void SerialParser::insert(std::size_t position) {
  const std::uint64_t bytes = eight_bytes(&text_[position]);
#pragma GCC unroll 3
  for (std::size_t i = 0; i < chains_.size(); ++i) {
    const std::uint16_t last = std::exchange(chains_[i].last[word_hash(bytes, kWordBytes[i])], position);
    chains_[i].steps_back[position % kRing] =
        std::min<unsigned>(static_cast<std::uint16_t>(position - last - 1), kRing) + 1;
  }
  places_before_[position % kRing] = places_of_hash_[zlib_hash(bytes)]++;
}

SerialParser::Match SerialParser::better_than(unsigned length, std::size_t position) const {
  const unsigned search_limit = length >= kGoodMatch ? kShortSearchLimit : kSearchLimit;
  const std::uint16_t places_before = places_before_[position % kRing];
  const char* text = &text_[position];
  const std::size_t reach = std::min(position, kWindowBytes);
  Match best{std::max(length, kMinMatch - 1)};
  unsigned longest_possible = kMaxMatch;
#pragma GCC unroll 3
  for (std::size_t i = 0; i < chains_.size() && best.length < longest_possible; ++i) {
    const std::uint16_t* steps_back = chains_[i].steps_back.data();
    for (unsigned distance = steps_back[position % kRing]; distance < reach;
         distance += steps_back[(position - distance) % kRing]) {
      const char* source = text - distance;
      if ((eight_bytes(source) ^ eight_bytes(text)) << (64 - 8 * kWordBytes[i]) != 0) continue;
      if (static_cast<std::uint16_t>(places_before - places_before_[(position - distance) % kRing]) > search_limit)
        break;
      if (source[best.length] != text[best.length]) continue;
      if (const unsigned found = common_length(source, text); found > best.length) best = {found, distance - 1};
      if (best.length >= longest_possible) break;
    }
    longest_possible = kWordBytes[i] - 1;
  }
  const bool is_too_far = best.length == kMinMatch && best.gap >= kMaxShortMatchDistance;
  return best.length > length && best.length >= kMinMatch && !is_too_far ? best : Match{};
}

void SerialParser::restart() {
  position_ = tokens_ = 0;
  match_ = {};
  touched_edge_ = false;
  blocks_.assign(1, {});
}

void SerialParser::parse(std::string_view text, std::size_t end) {
  text_ = text;
  const auto match_at = [&](std::size_t position, unsigned length_to_beat) {
    if (position + kMinMatch > text.size()) return Match{};
    insert(position);
    touched_edge_ |= chains_.back().steps_back[position % kRing] == kWindowBytes && position > kWindowBytes &&
                     common_length(&text[position - kWindowBytes], &text[position]) > kMinMatch;
    return better_than(length_to_beat, position);
  };
  // The first byte is no source, so it is not inserted.
  Match match = match_;
  std::size_t position = position_;
  while (position < end) {
    BlockCounts& counts = blocks_.back();
    const Match next = match_at(position + 1, match.length);
    const bool is_literal = match.length == 0 || next.length != 0;
    if (is_literal) {
      ++counts[letter_symbol(text[position++])];
      match = next;
    } else {
      ++counts[kLengthSymbols[match.length]];
      ++counts[kFirstDistanceSymbol + kDistanceCodes[match.gap]];
      for (std::size_t covered = position + 2; covered < position + match.length; ++covered) insert(covered);
      position += match.length;
      match = match_at(position, 0);
    }
    // A full block ends even if nothing follows, unless the text's last letter filled it.
    if (++tokens_ % kBlockTokens == 0 && !(is_literal && position == text.size())) blocks_.emplace_back();
  }
  match_ = match;
  position_ = position;
}

}  // namespace ncdseq::engines::gzip
