#pragma once

// How densely references are indexed. The settings were chosen on genera held out of 0.2 and of 2 billion bases.

#include <cstdint>

#include "engines/dna/code_lengths.hpp"
#include "engines/dna/index/seed_table.hpp"

namespace ncdseq::engines::dna {

struct ProteinTableDesign {
  /// Of each kSeedRun positions of a gene, so many are indexed: the likeliest to be conserved.
  std::uint32_t kept_in_run;
  /// Keys grow with a shard until its buckets are no fuller, so a look-up takes the same time at any size.
  std::uint32_t most_in_bucket;
  std::int32_t min_score;  ///< Of a sketch, in half bits.
  /// For plans: what a base of such a reference takes with its seeds of bases, if it is all genes and has no links.
  double index_bytes;
  double survey_bytes;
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

constexpr TableKind protein_table_of(std::uint64_t reference_length) {
  return is_large(reference_length) ? kLargeProteinSeeds : kSmallProteinSeeds;
}

/// A database of fewer bases is small at any density, and each weak copy that it holds counts.
inline constexpr std::uint64_t kLeastCompactBases = 256 << 20;

inline constexpr Density kFullDensity{
    .thins_base_seeds = false,
    .sketch_bytes = 8,
    .large_references =
        {.kept_in_run = 10, .most_in_bucket = 384, .min_score = 34, .index_bytes = 3.1, .survey_bytes = 4.6},
    .small_references =
        {.kept_in_run = 16, .most_in_bucket = 192, .min_score = 32, .index_bytes = 4.4, .survey_bytes = 6.7},
    .address_rebate_bits = 2,
    .most_large_clades = 384,
    .most_small_clades = 384};

inline constexpr Density kCompactDensity{
    .thins_base_seeds = true,
    .sketch_bytes = 3,
    .large_references =
        {.kept_in_run = 7, .most_in_bucket = 192, .min_score = 12, .index_bytes = 1.3, .survey_bytes = 2.4},
    .small_references =
        {.kept_in_run = 16, .most_in_bucket = 48, .min_score = 13, .index_bytes = 2.9, .survey_bytes = 5.1},
    .address_rebate_bits = 4,
    .most_large_clades = 256,
    .most_small_clades = 128};

constexpr const Density& density_of(bool is_compact) { return is_compact ? kCompactDensity : kFullDensity; }

}  // namespace ncdseq::engines::dna
