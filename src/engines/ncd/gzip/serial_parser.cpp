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
  return (bytes << (64 - 8 * word_bytes) >> (64 - 8 * word_bytes)) * 0x9E3779B97F4A7C15 >> 48;
}

unsigned common_length(const char* source, const char* text) {
  for (unsigned length = 0; length < kMaxMatch; length += 8) {
    const std::uint64_t differences = eight_bytes(source + length) ^ eight_bytes(text + length);
    if (differences != 0) return std::min(kMaxMatch, length + std::countr_zero(differences) / 8);
  }
  return kMaxMatch;
}

}  // namespace

void SerialParser::insert(std::size_t position) {
  const std::uint64_t bytes = eight_bytes(&text_[position]);
  const std::uint32_t stamp = first_stamp_ + position;
#pragma GCC unroll 3
  for (std::size_t i = 0; i < chains_.size(); ++i) {
    const std::uint32_t last = std::exchange(chains_[i].last[word_hash(bytes, kWordBytes[i])], stamp);
    chains_[i].steps_back[position % kRing] = std::min<std::uint32_t>(stamp - last, kRing);
  }
  places_before_[position % kRing] = places_of_hash_[zlib_hash(bytes)]++;
}

SerialParser::Match SerialParser::better_than(unsigned length, std::size_t position) const {
  const unsigned search_limit = length >= kGoodMatch ? kShortSearchLimit : kSearchLimit;
  const std::uint16_t places_before = places_before_[position % kRing];
  const char* text = &text_[position];
  Match best{std::max(length, kMinMatch - 1)};
  unsigned longest_possible = kMaxMatch;
  for (std::size_t i = 0; i < chains_.size() && best.length < longest_possible; ++i) {
    const std::uint16_t* steps_back = chains_[i].steps_back.data();
    for (unsigned distance = steps_back[position % kRing]; distance < kWindowBytes;
         distance += steps_back[(position - distance) % kRing]) {
      const unsigned found = common_length(text - distance, text);
      if (found < kMinMatch) continue;  // Another word with the same hash.
      if (static_cast<std::uint16_t>(places_before - places_before_[(position - distance) % kRing]) > search_limit)
        break;
      if (found > best.length) best = {found, distance - 1};
      if (found >= longest_possible) break;
    }
    longest_possible = kWordBytes[i] - 1;
  }
  const bool is_too_far = best.length == kMinMatch && best.gap >= kMaxShortMatchDistance;
  return best.length > length && best.length >= kMinMatch && !is_too_far ? best : Match{};
}

const std::vector<BlockCounts>& SerialParser::parse(std::string_view text) {
  // Earlier texts' stamps fall out of the window, so the tables are rarely cleared.
  first_stamp_ += text_.size() + kRing;
  if (first_stamp_ + text.size() > UINT32_MAX / 2) {
    for (Chains& chains : chains_) std::ranges::fill(chains.last, 0);
    first_stamp_ = kRing;
  }
  text_ = text;
  blocks_.assign(1, {});
  unsigned tokens = 0;
  bool touches_edge = false;
  const auto match_at = [&](std::size_t position, unsigned length_to_beat) {
    if (position + kMinMatch > text.size()) return Match{};
    insert(position);
    touches_edge |= chains_.back().steps_back[position % kRing] == kWindowBytes;
    return better_than(length_to_beat, position);
  };
  // The first byte is no source, so it is not inserted.
  Match match;
  for (std::size_t position = 0; position < text.size();) {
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
    if (++tokens % kBlockTokens == 0 && !(is_literal && position == text.size())) blocks_.emplace_back();
  }
  for (BlockCounts& counts : blocks_) counts[kEndSymbol] = 1;
  if (touches_edge) blocks_.clear();
  return blocks_;
}

}  // namespace ncdseq::engines::gzip
