// The 16-mers of the references that start with a purine and two pyrimidines are indexed, and those of a query's two
// strands are looked up and extended.
//
// - Choosing seeds by their bases thins the look-ups as well as the index, to one in eight. That pattern cannot overlap
//   itself, so its places are evenly spread, and it is as frequent at any GC content.
// - An entry's spare bits hold more of the hash, so most strangers in a bucket are turned away unread.
// - Look-ups miss the cache, so they are prefetched some seeds ahead, across queries.
// - A reference gets a bounded number of alignments, from the rarest seeds first, so a repeat family costs little.

#include "engines/dna/base_copies.hpp"

#include <algorithm>
#include <bit>

#include "engines/dna/runs.hpp"
#include "engines/dna/seed_table.hpp"
#include "ncdseq/engines/dna/dna_model.hpp"

namespace ncdseq::engines::dna {
namespace {

constexpr int kSeedBases = 16;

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

void BaseCopyFinder::prepare(std::span<const Strands> queries) {
  queries_ = queries;
  seeds_.clear();
  seed_starts_.assign(1, 0);
  for (const Strands& query : queries) {
    for (const Bases& strand : query) {
      for_each_seed(strand, [&](std::uint32_t position, std::uint64_t hash) {
        seeds_.push_back({hash, static_cast<std::int32_t>(position)});
      });
      seed_starts_.push_back(seeds_.size());
    }
  }
}

void BaseCopyFinder::load(const Part& part) {
  references_.assign(part.base_starts);
  last_covered_.resize(part.lengths.size());
}

void BaseCopyFinder::look_up(const Part& part, const Seed& seed) {
  const SeedCoding coding(part.base_starts.back());
  const auto& [starts, entries] = part.base_seeds;
  const std::uint32_t bucket = coding.bucket(seed.hash);
  const std::uint32_t tag = coding.tag(seed.hash);
  for (const std::uint32_t entry : entries.subspan(starts[bucket], starts[bucket + 1] - starts[bucket])) {
    const std::uint32_t source = entry ^ tag;
    if (source > coding.position_mask()) continue;
    __builtin_prefetch(&part.packed_bases[source / 4]);
    hits_.push_back({seed.position, source, kSeedBases});
  }
}

void BaseCopyFinder::extend_hits(const Part& part, std::size_t length, std::size_t strand, std::vector<Copy>& copies) {
  // Room for the seven to fifteen copies of an rRNA operon, and for a noisy read that is found in many pieces.
  const std::size_t most_alignments = 16 + length / 32;
  for (const auto [position, source, seed_bases] : hits_) {
    const std::uint32_t reference = references_.holding(source);
    const std::uint32_t last = last_covered_[reference];
    const std::uint32_t count = last == 0 ? 0 : covered_[last - 1].count;
    const std::int64_t diagonal = std::int64_t{source} - position;
    bool is_done = count >= most_alignments;
    for (std::uint32_t next = last; next != 0 && !is_done; next = covered_[next - 1].earlier) {
      const Covered& covered = covered_[next - 1];
      is_done = position < covered.end && position + seed_bases > covered.begin && diagonal >= covered.least_diagonal &&
                diagonal <= covered.most_diagonal;
    }
    if (is_done) continue;
    const std::uint64_t start = part.base_starts[reference];
    const auto found = aligner_.align(part.packed_bases.data(), {start, start + part.lengths[reference]}, position,
                                      source, seed_bases);
    if (!found || found->bits == 0) continue;
    covered_.push_back(
        {found->begin, found->end, found->least_diagonal, found->most_diagonal, reference, last, count + 1});
    last_covered_[reference] = covered_.size();
    const bool reversed = strand != 0;
    const std::int32_t begin = reversed ? static_cast<std::int32_t>(length) - found->end : found->begin;
    copies.push_back({.reference = reference,
                      .begin = begin,
                      .end = begin + found->end - found->begin,
                      .saving = found->bits * kUnitsPerBit,
                      .first_diagonal = reversed ? found->last_diagonal : found->first_diagonal,
                      .last_diagonal = reversed ? found->first_diagonal : found->last_diagonal,
                      .translated = false,
                      .reversed = reversed,
                      .differences = found->differences});
  }
  hits_.clear();
}

void BaseCopyFinder::find_on_strand(const Part& part, std::size_t query, std::size_t strand,
                                    std::span<const Anchor> anchors, std::vector<Copy>& copies) {
  constexpr std::size_t kSeedsAhead = 16;
  constexpr std::size_t kMostUncrowdedEntries = 16;
  const SeedCoding coding(part.base_starts.back());
  const auto& [starts, entries] = part.base_seeds;
  const auto bucket_of = [&](std::size_t seed) {
    return coding.bucket(seeds_[std::min(seed, seeds_.size() - 1)].hash);
  };
  // Every reference may well hold a seed, as with 16S. Far more than that is a repeat family.
  const std::size_t max_entries = 256 + 4 * part.lengths.size();
  crowded_seeds_.clear();
  for (std::uint32_t seed = seed_starts_[2 * query + strand]; seed < seed_starts_[2 * query + strand + 1]; ++seed) {
    __builtin_prefetch(&starts[bucket_of(seed + 2 * kSeedsAhead)]);
    __builtin_prefetch(entries.data() + starts[bucket_of(seed + kSeedsAhead)]);
    const std::size_t count = starts[bucket_of(seed) + 1] - starts[bucket_of(seed)];
    if (count <= kMostUncrowdedEntries) {
      look_up(part, seeds_[seed]);
    } else if (count <= max_entries) {
      crowded_seeds_.push_back(seed);
    }
  }
  for (const Anchor& anchor : anchors) {
    if (anchor.strand == strand) hits_.push_back({anchor.position, anchor.source, 0});
  }
  if (hits_.empty() && crowded_seeds_.empty()) return;
  const Bases& bases = queries_[query][strand];
  // A gene is aligned to thousands of its kin, and its pieces chain well enough.
  aligner_.take(bases, part.holds_genomes());
  extend_hits(part, bases.size(), strand, copies);
  for (const std::uint32_t seed : crowded_seeds_) {
    look_up(part, seeds_[seed]);
    extend_hits(part, bases.size(), strand, copies);
  }
  for (const Covered& covered : covered_) last_covered_[covered.reference] = 0;
  covered_.clear();
}

void BaseCopyFinder::find(const Part& part, std::size_t query, std::span<const Anchor> anchors,
                          std::vector<Copy>& copies) {
  for (const std::size_t strand : {0, 1}) find_on_strand(part, query, strand, anchors, copies);
}

}  // namespace ncdseq::engines::dna
