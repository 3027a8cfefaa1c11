#pragma once

// How densely genomes are indexed. The settings were chosen on genera held out of references of 0.2 and 2 billion
// bases.

#include <cstdint>

#include "engines/dna/index/seed_table.hpp"

namespace ncdseq::engines::dna {

struct ProteinTableDesign {
  /// Of each kSeedRun positions of a gene, so many are indexed: the likeliest to be conserved.
  std::uint32_t kept_in_run;
  /// Keys grow with a shard until its buckets are no fuller, so a look-up takes the same time at any size.
  std::uint32_t most_seeds_in_bucket;
  std::int32_t min_sketch_score;  ///< In half bits.
};

inline constexpr std::uint32_t kSeedRun = 16;

struct Density {
  bool thins_base_seeds;  ///< Of large references, by half.
  std::uint32_t sketch_bytes;
  ProteinTableDesign large_references;
  /// They are searched harder: a weaker copy pays for its address there, and they bring few entries.
  ProteinTableDesign small_references;
  /// What a copy's address costs less than its place among all. A sparser search finds fewer by chance.
  std::int32_t address_rebate_bits;
  /// Every read without a near copy meets all the context models, 64 at a time.
  std::uint32_t most_large_clades;
  std::uint32_t most_small_clades;
};

constexpr const ProteinTableDesign& design_of(TableKind table, const Density& density) {
  return table == kLargeProteinSeeds ? density.large_references : density.small_references;
}

/// A database of fewer bases is small at any density, and each weak copy that it holds counts.
inline constexpr std::uint64_t kLeastCompactBases = 256 << 20;

inline constexpr Density kFullDensity{false, 8, {10, 384, 34}, {kSeedRun, 192, 32}, 2, 384, 384};
inline constexpr Density kCompactDensity{true, 3, {7, 192, 12}, {kSeedRun, 48, 13}, 4, 256, 128};

constexpr const Density& density_of(bool is_compact) { return is_compact ? kCompactDensity : kFullDensity; }

}  // namespace ncdseq::engines::dna
