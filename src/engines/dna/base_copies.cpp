// The 16-mers of the references that start with a purine and two pyrimidines are indexed, and those of a query's two
// strands are looked up and extended.
//
// - Choosing seeds by their bases thins the look-ups as well as the index, to one in eight. That pattern cannot overlap
//   itself, so its places are evenly spread, and it is as frequent at any GC content.
// - An entry's spare bits hold more of the hash, so most strangers in a bucket are turned away unread.
// - Look-ups miss the cache, so they are prefetched some seeds ahead, across queries.

#include "engines/dna/base_copies.hpp"

#include <algorithm>
#include <bit>

#include "engines/dna/runs.hpp"
#include "engines/dna/seed_table.hpp"
#include "ncdseq/engines/dna/dna_model.hpp"

namespace ncdseq::engines::dna {
namespace {

constexpr int kSeedBases = 16;

// In bits: about the log-odds of a copy with nine bases in ten the same.
constexpr int kMatchScore = 2;
constexpr int kMismatchScore = -3;
constexpr int kMaxDrop = 20;

/// A seed's hash picks its bucket with its high bits. The next ones are its tag, kept above the position in its entry.
class SeedCoding {
 public:
  explicit SeedCoding(std::uint32_t bases)
      : position_bits_(std::max<int>(8, std::bit_width(bases))), bucket_bits_(position_bits_ - 4) {}

  [[nodiscard]] std::size_t buckets() const { return std::size_t{1} << bucket_bits_; }
  [[nodiscard]] std::uint32_t bucket(std::uint64_t hash) const { return hash >> (64 - bucket_bits_); }
  [[nodiscard]] std::uint32_t position_mask() const { return (std::uint64_t{1} << position_bits_) - 1; }
  [[nodiscard]] std::uint32_t tag(std::uint64_t hash) const { return (hash >> (32 - bucket_bits_)) & ~position_mask(); }

 private:
  int position_bits_;
  int bucket_bits_;
};

/// Calls `visit(position, hash)` for each seed.
template <class Visit>
void for_each_seed(const Bases& bases, Visit visit) {
  // The low bit of a base is set for a pyrimidine.
  constexpr std::uint32_t kPatternMask = 0b01'01'01U << (2 * kSeedBases - 6);
  constexpr std::uint32_t kPattern = 0b00'01'01U << (2 * kSeedBases - 6);
  // Seeds come at random places, so they are gathered without a branch and visited in runs.
  constexpr std::size_t kRunBases = 256;
  std::array<std::array<std::uint32_t, 2>, kRunBases> found;
  RollingWord<kSeedBases> word;
  for (std::size_t first = 0; first < bases.size(); first += kRunBases) {
    std::size_t count = 0;
    for (std::uint32_t at = first; at < std::min(bases.size(), first + kRunBases); ++at) {
      word.push(bases[at]);
      found[count] = {at + 1 - kSeedBases, word.forward};
      count += static_cast<int>(word.known()) & static_cast<int>((word.forward & kPatternMask) == kPattern);
    }
    for (const auto [position, seed] : std::span(found).first(count)) visit(position, seed * kHashMultiplier);
  }
}

}  // namespace

void index_bases(std::span<const Strands> references, int threads, PartDraft& part) {
  part.base_starts = {0};
  // Each reference starts a new byte, so that threads never share one.
  for (const Strands& strands : references) {
    part.base_starts.push_back(part.base_starts.back() + (strands[0].size() / 4 + 1) * 4);
  }
  part.packed_bases.resize(part.base_starts.back() / 4);
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (std::size_t reference = 0; reference < references.size(); ++reference) {
    std::uint8_t* const packed = &part.packed_bases[part.base_starts[reference] / 4];
    const std::span<const std::uint8_t> bases = references[reference][0];
    // Unknown bases become A. They start no seeds, and match no better than any other wrong base.
    for (std::size_t at = 0; at < bases.size(); ++at) packed[at / 4] |= (bases[at] & 3) << (2 * (at % 4));
  }

  const SeedCoding coding(part.base_starts.back());
  const auto seeds_of = [&](std::size_t reference, auto emit) {
    for_each_seed(references[reference][0], [&](std::uint32_t position, std::uint64_t hash) {
      emit(coding.bucket(hash), coding.tag(hash) | (part.base_starts[reference] + position));
    });
  };
  part.base_seeds = build_seed_table(coding.buckets(), references.size(), threads, seeds_of);
}

void BaseCopyFinder::extend_hit(const Part& part, const Strands& query, const Seed& seed, std::uint32_t source,
                                std::vector<Copy>& copies) {
  std::int32_t& reach = extended_.reach(2 * (source - seed.position) + seed.strand);
  if (seed.position < reach) return;

  const Bases& bases = query[seed.strand];
  const auto length = static_cast<std::int32_t>(bases.size());
  const auto step_at = [&](std::int64_t offset) {
    const std::int64_t from = source + offset;
    const int base = (part.packed_bases[from >> 2] >> (2 * (from & 3))) & 3;
    const int matches = bases[seed.position + offset] == base ? 1 : 0;
    return step_of(kMismatchScore) + (kMatchScore - kMismatchScore) * kStepsPerScore * matches;
  };
  const std::uint32_t reference = run_holding(part.base_starts, source);
  const std::int64_t bases_before = source - part.base_starts[reference];
  const std::int64_t room_after =
      std::min<std::int64_t>(length - seed.position, part.lengths[reference] - bases_before);
  const std::int64_t room_before = std::min<std::int64_t>(seed.position, bases_before);
  constexpr std::int32_t kEnd = step_of(-kMaxDrop);
  const Extension right = extend(kMaxDrop, [&](std::int64_t step) { return step < room_after ? step_at(step) : kEnd; });
  if (right.score < kSeedBases * kMatchScore) return;  // Only the hashes were alike.
  const Extension left =
      extend(kMaxDrop, [&](std::int64_t step) { return step < room_before ? step_at(-1 - step) : kEnd; });
  reach = seed.position + right.length;
  const std::int32_t begin = seed.strand == 0 ? seed.position - left.length : length - reach;
  copies.push_back({.reference = reference,
                    .begin = begin,
                    .end = begin + left.length + right.length,
                    .saving = (left.score + right.score) * kUnitsPerBit,
                    .diagonal = std::int64_t{source} - seed.position,
                    .translated = false,
                    .reversed = seed.strand != 0});
}

void BaseCopyFinder::prepare(std::span<const Strands> queries) {
  queries_ = queries;
  seeds_.clear();
  seed_starts_.assign(1, 0);
  for (const Strands& query : queries) {
    for (const std::uint32_t strand : {0, 1}) {
      for_each_seed(query[strand], [&](std::uint32_t position, std::uint64_t hash) {
        seeds_.push_back({hash, static_cast<std::int32_t>(position), strand});
      });
    }
    seed_starts_.push_back(seeds_.size());
  }
}

void BaseCopyFinder::find(const Part& part, std::size_t query, std::vector<Copy>& copies) {
  constexpr std::size_t kSeedsAhead = 16;
  constexpr std::size_t kHitsPerRound = 256;
  const SeedCoding coding(part.base_starts.back());
  const auto& [starts, entries] = part.base_seeds;
  const auto bucket_of = [&](std::size_t seed) {
    return coding.bucket(seeds_[std::min(seed, seeds_.size() - 1)].hash);
  };
  // Every reference may well hold a seed, as with 16S. Far more than that is a repeat family.
  const std::size_t max_entries = 256 + 4 * part.lengths.size();
  extended_.reset(part.lengths.size());
  for (std::uint32_t seed = seed_starts_[query]; seed < seed_starts_[query + 1];) {
    hits_.clear();
    for (; seed < seed_starts_[query + 1] && hits_.size() < kHitsPerRound; ++seed) {
      __builtin_prefetch(&starts[bucket_of(seed + 2 * kSeedsAhead)]);
      __builtin_prefetch(entries.data() + starts[bucket_of(seed + kSeedsAhead)]);
      const std::uint32_t bucket = bucket_of(seed);
      const std::size_t count = starts[bucket + 1] - starts[bucket];
      if (count > max_entries) continue;
      const std::uint32_t tag = coding.tag(seeds_[seed].hash);
      for (const std::uint32_t entry : entries.subspan(starts[bucket], count)) {
        const std::uint32_t source = entry ^ tag;
        if (source > coding.position_mask()) continue;
        __builtin_prefetch(&part.packed_bases[source / 4]);
        hits_.push_back({seed, source});
      }
    }
    for (const Hit hit : hits_) extend_hit(part, queries_[query], seeds_[hit.seed], hit.source, copies);
  }
}

}  // namespace ncdseq::engines::dna
