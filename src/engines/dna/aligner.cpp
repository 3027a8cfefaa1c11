// Bases are compared 28 at a time, two bits each, so the work goes with the differences and not with the length. Where
// a run without gaps ends, each short gap is tried, and the one after which the next run is best is taken. Where no
// gap pays, as in the worst stretches of a Nanopore read, dynamic programming looks for a way across.

#include "engines/dna/aligner.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "engines/dna/code_lengths.hpp"
#include "engines/dna/places.hpp"

namespace ncdseq::engines::dna {
namespace {

constexpr std::uint64_t kLowBitOfEachBase = 0x0055555555555555;
constexpr std::int64_t kMarginBytes = 8;

constexpr int kMaxBaseDrop = 20;
/// In bits. A Nanopore read has a gap about once in 25 bases, either way, and each further base halves its odds.
constexpr int kGapOpenBits = 6;
constexpr int kLongestGap = 6;
constexpr int kGlanceBases = 8;
/// For each base of a gap, where one base in six is in one. Any cheaper, and random bases would align.
constexpr int kNoisyGapScore = -4;
constexpr int kMaxBridgeDrop = 28;
constexpr int kLeastBridgeBits = 8;
/// The search is slow, so short reads are spared it, and so are copies with too few gaps for a noisy read's.
constexpr std::int64_t kNoisyBitsPerGap = 56;
constexpr std::int64_t kLeastRoomToBridge = 200;
/// Chance seeds seldom reach this, and are not worth the search for gaps.
constexpr int kLeastBitsForGaps = 40;

}  // namespace

void Aligner::take(const Bases& query, bool bridges) {
  bridges_ = bridges;
  query_ = query;
  mismatches_.resize(2 * kMaxStretchBases);
  packed_query_.assign(query.size() / 4 + 2 + 2 * kMarginBytes, 0);
  packed_unknown_.assign(packed_query_.size(), 0);
  for (std::size_t at = 0; at < query.size(); at += 8) {
    std::uint64_t bases = 0;
    if (at + 8 <= query.size()) {
      bases = eight_at(&query[at]);
    } else {
      std::memcpy(&bases, &query[at], query.size() - at);
    }
    // As `recoded` does, for eight.
    const std::uint16_t known = pack_eight(bases ^ (bases >> 1 & 0x0101010101010101));
    const std::uint16_t unknown = pack_eight(bases / kUnknownBase & 0x0101010101010101);
    std::memcpy(&packed_query_[kMarginBytes + at / 4], &known, sizeof known);
    std::memcpy(&packed_unknown_[kMarginBytes + at / 4], &unknown, sizeof unknown);
  }
}

template <int kDirection>
std::uint64_t Aligner::mismatches_from(Point point) const {
  constexpr std::int64_t kOffset = kDirection > 0 ? 0 : -kWordOfBases;
  const std::uint64_t difference =
      word_at(&packed_query_[kMarginBytes], point.position + kOffset) ^ word_at(packed_bases_, point.source + kOffset);
  return (difference | difference >> 1 | word_at(&packed_unknown_[kMarginBytes], point.position + kOffset)) &
         kLowBitOfEachBase;
}

template <int kDirection>
std::int64_t Aligner::room_from(Point point) const {
  if (kDirection < 0) return std::min(point.position, point.source - static_cast<std::int64_t>(sources_.begin));
  return std::min(std::ssize(query_) - point.position, static_cast<std::int64_t>(sources_.end) - point.source);
}

template <int kDirection>
Aligner::Run Aligner::run_from(Point point) {
  const std::int64_t room = room_from<kDirection>(point);
  const auto after = [&](std::int64_t steps) {
    return Point{point.position + kDirection * steps, point.source + kDirection * steps};
  };
  // A run is best just before a mismatch, or at the end of the room. Its bits stand above its length, so that one
  // maximum finds the shortest of the best.
  constexpr int kLengthBits = 16;
  constexpr std::int64_t kPenalty = kMatchScore - kMismatchScore;
  constexpr std::int64_t kLengthMask = (1 << kLengthBits) - 1;
  std::int64_t best = kLengthMask;
  std::int64_t penalties = 0;
  const auto goes_on_after = [&](std::int64_t length) {
    const std::int64_t bits = kMatchScore * length - std::exchange(penalties, penalties + kPenalty);
    best = std::max(best, bits * (1 << kLengthBits) + kLengthMask - length);
    return length < room && bits + kMismatchScore > (best >> kLengthBits) - kMaxBaseDrop;
  };
  const auto run = [&] {
    const auto length = ~best & kLengthMask;
    const auto bits = best >> kLengthBits;
    return Run{length, static_cast<std::int32_t>(bits),
               static_cast<std::size_t>((kMatchScore * length - bits) / kPenalty)};
  };
  Point* next = &mismatches_[mismatch_count_];
  for (std::int64_t done = 0; done < room; done += kWordOfBases) {
    for (std::uint64_t word = mismatches_from<kDirection>(after(done)); word != 0;) {
      const int bit = kDirection > 0 ? std::countr_zero(word) : 63 - std::countl_zero(word);
      word ^= std::uint64_t{1} << bit;
      const std::int64_t length = done + (kDirection > 0 ? bit / 2 : kWordOfBases - 1 - bit / 2);
      if (!goes_on_after(std::min(length, room))) return run();
      *next++ = after(kDirection > 0 ? length : length + 1);
    }
  }
  if (room > 0) goes_on_after(room);
  return run();
}

template <int kDirection>
std::int32_t Aligner::take_run(Point& point) {
  const Run run = run_from<kDirection>(point);
  mismatch_count_ += run.mismatches;
  point = {point.position + kDirection * run.length, point.source + kDirection * run.length};
  return run.bits;
}

template <int kDirection>
Aligner::Gap Aligner::best_gap(Point point) {
  // Most shifts are wrong, and show it in their first bases.
  constexpr int kMostMismatchesInGlance = 3;
  constexpr std::uint64_t kGlance = ((std::uint64_t{1} << 2 * kGlanceBases) - 1)
                                    << (kDirection > 0 ? 0 : 2 * (kWordOfBases - kGlanceBases));
  Gap best;
  for (std::int64_t gap = 1; gap <= kLongestGap; ++gap) {
    for (const Point end : {Point{point.position + kDirection * gap, point.source},
                            Point{point.position, point.source + kDirection * gap}}) {
      if (marked_bases(mismatches_from<kDirection>(end) & kGlance) > kMostMismatchesInGlance) continue;
      const int gain = run_from<kDirection>(end).bits - kGapOpenBits - static_cast<int>(gap);
      if (gain > best.gain) best = {end, gain};
    }
  }
  return best;
}

// A cell is one number: its bits, less small parts that count its gaps and substitutions.
template <int kDirection>
bool Aligner::bridge(Point& point, Alignment& alignment) {
  constexpr int kSpan = 96;
  constexpr std::int32_t kBit = 1 << 16;
  constexpr std::int32_t kOneGap = 1 << 8;
  constexpr std::int32_t kGap = kNoisyGapScore * kBit - kOneGap;
  constexpr std::int32_t kNever = INT32_MIN / 2;
  const bool may_be_noisy = alignment.bits < kNoisyBitsPerGap * (alignment.differences.gaps + 1);
  if (!bridges_ || !may_be_noisy || room_from<kDirection>(point) < kLeastRoomToBridge) return false;
  const auto at = [](std::int64_t from, int step) { return kDirection > 0 ? from + step : from - 1 - step; };
  std::array<std::uint8_t, kSpan> source;
  for (int step = 0; step < kSpan; ++step) source[step] = recoded(word_at(packed_bases_, at(point.source, step)) & 3);
  std::array<std::int32_t, kSpan + 1> cells;
  cells.fill(kNever);
  cells[0] = 0;
  std::int32_t best = 0;
  Point taken{};
  for (int row = 1, first = 0, last = 0; row <= kSpan && first <= last; ++row) {
    const std::uint8_t base = query_[at(point.position, row - 1)];
    const std::int32_t floor = best - kMaxBridgeDrop * kBit;
    std::int32_t diagonal = kNever;
    std::int32_t left = kNever;
    int column = first;
    for (; column <= kSpan && (column <= last + 1 || left + kGap > floor); ++column) {
      const std::int32_t step =
          column > 0 && source[column - 1] == base ? kMatchScore * kBit : kMismatchScore * kBit - 1;
      const std::int32_t above = cells[column];
      left = std::max(std::exchange(diagonal, above) + step, std::max(above, left) + kGap);
      cells[column] = left = left > floor ? left : kNever;
      if (left > best) best = left, taken = {row, column};
    }
    for (last = column - 1; last >= first && cells[last] == kNever;) --last;
    while (first <= last && cells[first] == kNever) ++first;
  }
  const std::int32_t counts = -best & (kBit - 1);
  const std::int32_t bits = (best + counts) / kBit;
  if (bits < kLeastBridgeBits) return false;
  point = {point.position + kDirection * taken.position, point.source + kDirection * taken.source};
  alignment.bits += bits;
  alignment.differences.gaps += counts / kOneGap;
  alignment.differences.substitutions += counts % kOneGap;
  return true;
}

template <int kDirection>
void Aligner::cross_gaps(Point& point, std::size_t others, Alignment& alignment) {
  constexpr std::int64_t kLongestOvershoot = 8;
  while (room_from<kDirection>(point) > kGlanceBases) {
    Gap gap = best_gap<kDirection>(point);
    // A run may pass its gap by luck, and then its last mismatch is where the gap lies.
    const Point last = mismatch_count_ == 0 ? point : mismatches_[mismatch_count_ - 1];
    const std::int64_t overshoot = kDirection > 0 ? point.position - last.position : last.position + 1 - point.position;
    if (mismatch_count_ > others && overshoot > 1 && overshoot <= kLongestOvershoot &&
        last.source - last.position == point.source - point.position) {
      Gap sooner =
          best_gap<kDirection>({point.position - kDirection * overshoot, point.source - kDirection * overshoot});
      sooner.gain -= static_cast<int>(kMatchScore * (overshoot - 1) + kMismatchScore);
      if (sooner.gain > gap.gain) {
        gap = sooner;
        --mismatch_count_;
      }
    }
    if (gap.gain > 0) {
      take_run<kDirection>(point = gap.end);
      alignment.bits += gap.gain;
      ++alignment.differences.gaps;
    } else if (!bridge<kDirection>(point, alignment)) {
      return;
    }
    alignment.least_diagonal = std::min(alignment.least_diagonal, point.source - point.position);
    alignment.most_diagonal = std::max(alignment.most_diagonal, point.source - point.position);
  }
}

// Evolution changes the third bases of codons most, and a sequencer all alike. So within about a gene's length, the
// counts at the three places of the reference, modulo 3, tell the two apart whatever the reading frame.
void Aligner::count_substitutions(Alignment& alignment) {
  constexpr std::int64_t kGeneBases = 384;
  Differences& differences = alignment.differences;
  differences.aligned = alignment.end - alignment.begin;
  differences.phase_scale = differences.aligned * std::min(differences.aligned, kGeneBases);
  std::array<std::array<std::int64_t, 3>, kMaxStretchBases / kGeneBases + 1> counts;
  const auto stretches = std::span(counts).first(differences.aligned / kGeneBases + 1);
  std::ranges::fill(stretches, std::array<std::int64_t, 3>{});
  for (const auto [position, source] : std::span(mismatches_).first(mismatch_count_)) {
    if (query_[position] == kUnknownBase) {
      --differences.aligned;
      continue;
    }
    ++differences.substitutions;
    ++stretches[(position - alignment.begin) / kGeneBases][source % 3];
  }
  for (const auto [a, b, c] : stretches) differences.phase_power += a * (a - b - 1) + b * (b - c - 1) + c * (c - a - 1);
}

Alignment Aligner::align(const std::uint8_t* packed_bases, Range sources, std::int32_t position, std::int64_t source) {
  packed_bases_ = packed_bases;
  sources_ = sources;
  mismatch_count_ = 0;
  Point first{position, source};
  Point last = first;
  Alignment alignment{};
  alignment.least_diagonal = alignment.most_diagonal = source - position;
  alignment.bits = take_run<1>(last);
  const std::size_t right_mismatches = mismatch_count_;
  alignment.bits += take_run<-1>(first);
  if (alignment.bits >= kLeastBitsForGaps) {
    cross_gaps<-1>(first, right_mismatches, alignment);
    // A side's own must come last.
    std::rotate(mismatches_.data(), &mismatches_[right_mismatches], &mismatches_[mismatch_count_]);
    cross_gaps<1>(last, mismatch_count_ - right_mismatches, alignment);
  }
  alignment.begin = static_cast<std::int32_t>(first.position);
  alignment.end = static_cast<std::int32_t>(last.position);
  alignment.first_diagonal = first.source - first.position;
  alignment.last_diagonal = last.source - last.position;
  alignment.differences.source = first.source;
  count_substitutions(alignment);
  return alignment;
}

}  // namespace ncdseq::engines::dna
