#include "engines/dna/masks.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "engines/dna/code_lengths.hpp"
#include "ncdseq/runtime/stop.hpp"
#include "ncdseq/support/range.hpp"

namespace ncdseq::engines::dna {
namespace {

/// How many of the last `count` bases differ between two words of two bits a base.
int differing_bases(std::uint64_t first, std::uint64_t second, std::size_t count) {
  const std::uint64_t difference = first ^ second;
  return marked_bases((difference | (difference >> 1)) & (0x5555555555555555 >> (64 - 2 * count)));
}

// A simple repeat is kRepeatBases bases that equal those one period earlier, but for two. Periods under 4 divide longer
// ones.
constexpr std::size_t kRepeatBases = 20;
constexpr std::size_t kShortestPeriod = 4;
constexpr std::size_t kLongestPeriod = 12;
constexpr std::size_t kBasesBetweenChecks = 4;

bool ends_in_repeat(std::uint64_t recent_bases, std::size_t period) {
  constexpr std::uint64_t kLowBits = 0x5555555555555555 >> (64 - 2 * kRepeatBases);
  const std::uint64_t difference = recent_bases ^ (recent_bases >> (2 * period));
  std::uint64_t mismatches = (difference | (difference >> 1)) & kLowBits;
  mismatches &= mismatches - 1;
  mismatches &= mismatches - 1;
  return mismatches == 0;
}

/// The best-scoring run of `matches(0)`, `matches(1)` and so on, of at most `room`: its length and its bits.
template <class Matches>
std::pair<std::size_t, std::int64_t> best_run(std::size_t room, Matches matches) {
  constexpr int kMaxDrop = 12;
  std::pair<std::size_t, std::int64_t> best{};
  std::int64_t score = 0;
  for (std::size_t step = 0; step < room && score > best.second - kMaxDrop; ++step) {
    score += matches(step) ? kMatchScore : kMismatchScore;
    if (score > best.second) best = {step + 1, score};
  }
  return best;
}

/// The bases around `at` that copy those around `source`, which is earlier, and the bits of that copy. A reversed copy
/// stays clear of its source.
std::pair<Range, std::int64_t> own_copy(std::span<const std::uint8_t> bases, std::size_t at, std::size_t source,
                                        bool reversed, std::size_t done) {
  const auto same = [&](std::size_t own, std::size_t other) {
    return bases[own] != kUnknownBase && bases[own] == (reversed ? 3 - bases[other] : bases[other]);
  };
  const auto [after, bits_after] = best_run(std::min(bases.size() - at, reversed ? source + 1 : SIZE_MAX),
                                            [&](auto i) { return same(at + i, reversed ? source - i : source + i); });
  const auto [before, bits_before] =
      best_run(std::min(at - done, reversed ? (at - source - 1) / 2 : source),
               [&](auto i) { return same(at - 1 - i, reversed ? source + 1 + i : source - 1 - i); });
  return {{at - before, at + after}, bits_before + bits_after};
}

constexpr std::size_t kAnchorBases = 16;

/// Where `other` starts within `bases`, if they agree from there until one ends.
std::optional<std::size_t> find_overlap(const Bases& bases, const Bases& other) {
  // The ends of reads are their worst bases. Even so, chance passes these limits in about one pair of 50,000.
  constexpr int kMostAnchorMismatches = 4;
  constexpr std::ptrdiff_t kLeastBits = 26;
  constexpr std::ptrdiff_t kBasesPerMismatch = 5;
  RollingWord<kAnchorBases> anchor;
  RollingWord<kAnchorBases> word;
  for (std::size_t at = 0; at < kAnchorBases; ++at) anchor.push(other[at]);
  for (std::size_t end = 1; end <= bases.size(); ++end) {
    word.push(bases[end - 1]);
    if (end < kAnchorBases || differing_bases(word.forward, anchor.forward, kAnchorBases) > kMostAnchorMismatches)
      continue;
    const std::size_t start = end - kAnchorBases;
    std::ptrdiff_t compared = 0;
    std::ptrdiff_t mismatches = 0;
    for (std::size_t i = 0; i < std::min(bases.size() - start, other.size()); ++i) {
      if (bases[start + i] == kUnknownBase || other[i] == kUnknownBase) continue;
      ++compared;
      mismatches += bases[start + i] != other[i] ? 1 : 0;
    }
    const std::ptrdiff_t bits = kMatchScore * (compared - mismatches) + 2 * kMismatchScore * mismatches;
    if (bits >= kLeastBits && kBasesPerMismatch * mismatches <= compared) return start;
  }
  return std::nullopt;
}

}  // namespace

void hide_simple_repeats(std::span<std::uint8_t> bases) {
  std::uint64_t recent_bases = 0;
  std::size_t known_bases = 0;
  for (std::size_t end = 1; end <= bases.size(); ++end) {
    const std::uint8_t base = bases[end - 1];
    recent_bases = (recent_bases << 2) | (base & 3);
    known_bases = base == kUnknownBase ? 0 : known_bases + 1;
    if (end % kBasesBetweenChecks != 0 && end != bases.size()) continue;
    for (std::size_t period = kShortestPeriod; period <= kLongestPeriod; ++period) {
      if (ends_in_repeat(recent_bases, period) && known_bases >= kRepeatBases + period) {
        std::fill_n(&bases[end - kRepeatBases - period], kRepeatBases + period, kUnknownBase);
        break;
      }
    }
  }
}

void hide_own_copies(std::span<std::uint8_t> bases) {
  constexpr std::size_t kSeedBases = 12;
  constexpr int kMostTableBits = 20;
  // A copy pays for both of its places, and so much more that chance gives one to few queries.
  constexpr int kSpareBits = 14;
  constexpr int kSpareBitsToResume = 10;
  const int length_bits = std::bit_width(bases.size());
  const int table_bits = std::min(length_bits + 2, kMostTableBits);
  struct Seen {
    std::uint32_t word;
    std::uint32_t end;
  };
  std::vector<Seen> last_seen(std::size_t{1} << table_bits);
  std::vector<Range> copies;
  RollingWord<kSeedBases> word;
  std::size_t done = 0;
  for (std::uint32_t end = 1; end <= bases.size(); ++end) {
    if (end % kLongQueryStepBases == 0) runtime::abandon_if_asked();
    word.push(bases[end - 1]);
    if (!word.known()) continue;
    Seen& slot = last_seen[(std::min(word.forward, word.reverse) * kHashMultiplier) >> (64 - table_bits)];
    const Seen seen = std::exchange(slot, {word.forward, end});
    if ((seen.word != word.forward && seen.word != word.reverse) || seen.end == 0 || end <= done) continue;
    const bool reversed = seen.word != word.forward;
    const auto [copy, bits] = own_copy(bases, end - 1, seen.end - (reversed ? kSeedBases : 1), reversed, done);
    // What follows a copy closely is the same repeat, after an indel or a change of source, and pays for one place.
    const bool resumes = done > 0 && copy.begin < done + kSeedBases;
    if (bits < (resumes ? length_bits + kSpareBitsToResume : 2 * length_bits + kSpareBits)) continue;
    copies.push_back({resumes ? done : copy.begin, copy.end});
    done = copy.end;
  }
  for (const Range copy : copies) std::fill_n(&bases[copy.begin], copy.size(), kUnknownBase);
}

bool merge_mates(Bases& first, const Bases& second) {
  constexpr std::size_t kLongestMate = 1000;  // The search is quadratic at worst.
  const auto [shorter, longer] = std::minmax({first.size(), second.size()});
  if (shorter < kAnchorBases || longer > kLongestMate) return false;
  Bases other;
  write_other_strand(second, other);
  std::size_t start = 0;
  if (const auto beyond = find_overlap(other, first)) {
    other.erase(other.begin(), other.begin() + static_cast<std::ptrdiff_t>(*beyond));
  } else if (const auto found = find_overlap(first, other)) {
    start = *found;
  } else {
    return false;
  }
  // Each mate gives the half of the overlap that it read sooner, and so better.
  const std::size_t middle = (start + std::min(first.size(), start + other.size())) / 2;
  first.resize(start + other.size(), kUnknownBase);
  for (std::size_t at = start; at < first.size(); ++at) {
    if (other[at - start] != kUnknownBase && (at >= middle || first[at] == kUnknownBase)) first[at] = other[at - start];
  }
  return true;
}

void encode_reference(std::string_view text, Strands& strands) {
  encode_bases(text, strands[0]);
  hide_adapters(strands[0]);
  hide_simple_repeats(strands[0]);
  write_other_strand(strands[0], strands[1]);
}

std::array<std::uint32_t, 2> distil_query(std::vector<std::string>& mates) {
  const auto codes_of = [](std::string& mate) {
    return std::span(reinterpret_cast<std::uint8_t*>(mate.data()), mate.size());
  };
  for (std::string& mate : mates) {
    const std::span bases = encode_in_place(mate);
    for (const auto hide : {hide_adapters, hide_simple_repeats}) {
      if (bases.size() > kLongQueryStepBases) runtime::abandon_if_asked();
      hide(bases);
    }
  }
  if (mates.size() > 1) {
    Bases fragment(std::from_range, codes_of(mates[0]));
    if (merge_mates(fragment, Bases(std::from_range, codes_of(mates[1])))) {
      mates.pop_back();
      mates[0].assign(fragment.begin(), fragment.end());
    }
  }
  std::string& both = mates[0];
  const std::size_t first_length = both.size();
  both += static_cast<char>(kUnknownBase);
  if (mates.size() > 1) both += mates[1];
  hide_own_copies(codes_of(both));
  if (mates.size() > 1) mates[1].assign(both, first_length + 1);
  both.resize(first_length);
  std::array<std::uint32_t, 2> known{};
  for (std::size_t mate = 0; mate < mates.size(); ++mate) {
    known.at(mate) = known_bases(codes_of(mates[mate]));
    decode_in_place(mates[mate]);
  }
  return known;
}

}  // namespace ncdseq::engines::dna
