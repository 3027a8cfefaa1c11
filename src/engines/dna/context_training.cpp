// A model is a column of word costs: one table from its genes and one from the rest. A genome gets a second
// column that favours its AT-richest genes, which are mostly acquired and would otherwise pass for a virus's.

#include <algorithm>
#include <cmath>

#include "engines/dna/context_model.hpp"

namespace ncdseq::engines::dna {
namespace {

constexpr std::uint32_t kMaxWords = 1U << (2 * kWordBases);

// Shorter frames are too often open by chance to train on.
constexpr std::size_t kMinTrustedCodons = 110;

// The share of a genome's codons taken for acquired, and what the genes of the other class count in each model.
constexpr double kAcquiredShare = 0.1;
constexpr double kOtherGeneWeight = 0.1;

// In bits a triplet. A small reference's model is noisier, and is paid back for each halving of its length.
constexpr double kAllowancePerHalving = 0.0036;
constexpr double kLengthWithoutAllowance = 1e6;
// Where genes fill a reference, a query outside genes is the less likely the longer it goes on.
constexpr double kNoncodingRarityWeight = 0.036;

constexpr double kFrameChoiceBits = 4;

std::span<const std::uint8_t> bases_of(const Strands& strands, const OpenFrame& gene) {
  return std::span(strands[gene.strand]).subspan(gene.start, 3 * gene.codons);
}

/// From the AT-richest to the GC-richest.
std::vector<OpenFrame> trusted_genes(const Strands& strands, std::span<const OpenFrame> genes) {
  std::vector<std::pair<std::uint32_t, std::size_t>> order;
  for (std::size_t i = 0; i < genes.size(); ++i) {
    if (genes[i].codons < std::min(kMinTrustedCodons, strands[0].size() / 4)) continue;
    order.emplace_back(gc_per_mille(bases_of(strands, genes[i])), i);
  }
  std::sort(order.begin(), order.end());
  std::vector<OpenFrame> trusted(order.size());
  std::transform(order.begin(), order.end(), trusted.begin(), [&](const auto& entry) { return genes[entry.second]; });
  return trusted;
}

/// Counts the first `acquired_codons`, or the rest, in full, and the others at kOtherGeneWeight.
WordTable count_coding_words(const Strands& strands, std::span<const OpenFrame> genes, std::uint32_t words,
                             double acquired_codons, bool acquired) {
  WordTable counts(words);
  for (const OpenFrame& gene : genes) {
    acquired_codons -= gene.codons;
    const double weight = (acquired_codons >= 0) == acquired ? 1 : kOtherGeneWeight;
    const std::span bases = bases_of(strands, gene);
    std::uint32_t word = 0;
    for (std::size_t at = 0; at < bases.size(); at += 3) {
      word = (word * kCodons + codon_at(&bases[at])) & (words - 1);
      if (at + 3 >= kWordBases) counts[word] += weight;
    }
  }
  return counts;
}

WordTable count_noncoding_words(const Bases& outside_genes, std::uint32_t words) {
  WordTable counts(words);
  RollingWord<kWordBases> word;
  for (const std::uint8_t base : outside_genes) {
    word.push(base);
    if (!word.known()) continue;
    ++counts[word.forward & (words - 1)];
    ++counts[word.reverse & (words - 1)];
  }
  return counts;
}

std::uint8_t to_units(double bits) {
  return static_cast<std::uint8_t>(std::clamp(std::lround(kUnitsPerBit * bits), 0L, 255L));
}

/// The bits to add to each triplet's cost, in genes and out.
std::array<double, kCodons> triplet_adjustments(const WordCounts& counts, double gc_discount) {
  const double gc = std::clamp(counts.gc_per_mille / 1000.0, 0.05, 0.95);
  const double halvings = std::max(0.0, std::log2(kLengthWithoutAllowance / (counts.bases + 1.0)));
  const double gc_bits = gc_discount * std::log2(2 * gc);
  const double at_bits = gc_discount * std::log2(2 * (1 - gc));
  const std::array base_bits{at_bits, gc_bits, gc_bits, at_bits};
  std::array<double, kCodons> bits{};
  for (int t = 0; t < kCodons; ++t) {
    bits[t] = base_bits[t / 16] + base_bits[t / 4 % 4] + base_bits[t % 4] - kAllowancePerHalving * halvings;
  }
  return bits;
}

/// The counts of words with less context.
WordTable shortened(const WordTable& counts, std::uint32_t words) {
  WordTable shorter(words);
  for (std::size_t word = 0; word < counts.size(); ++word) shorter[word % words] += counts[word];
  return shorter;
}

}  // namespace

// A table is no larger than the reference can fill.
std::array<std::uint32_t, 2> context_words(std::uint64_t reference_length) {
  std::uint32_t words = kCodons;
  while (words < kMaxWords && 4 * words <= reference_length) words *= 4;
  return {words, is_large(reference_length) ? kMaxWords / 4 : 0};
}

ContextColumn column_of(const WordCounts& counts, ReferenceKind kind) {
  ContextColumn column{{},
                       to_units(kFrameChoiceBits - 2 * std::log2(1 - counts.noncoding_share)),
                       to_units(-std::log2(counts.noncoding_share))};
  const std::array adjustments = triplet_adjustments(counts, kind == ReferenceKind::kGenomes ? kGcDiscount : 0);
  const auto write = [&](const WordTable& probabilities, double extra_bits) {
    for (std::size_t word = 0; word < probabilities.size(); ++word)
      column.costs.push_back(to_units(adjustments[word % kCodons] + extra_bits - std::log2(probabilities[word])));
  };
  write(coding_probabilities(counts.coding), 0);
  write(noncoding_probabilities(counts.noncoding), -kNoncodingRarityWeight * std::log2(counts.noncoding_share));
  return column;
}

ContextModel train_context_model(const Strands& strands, std::span<const OpenFrame> genes,
                                 std::uint64_t reference_length, ReferenceKind kind) {
  const std::vector<OpenFrame> trusted = trusted_genes(strands, genes);
  Bases outside_genes = strands[0];
  double codons = 0;
  for (const OpenFrame& gene : trusted) {
    std::fill_n(&outside_genes[gene.forward_start(outside_genes.size())], 3 * gene.codons, kUnknownBase);
    codons += gene.codons;
  }
  const auto [words, acquired_words] = context_words(reference_length);
  const double acquired_codons = acquired_words > 0 ? kAcquiredShare * codons : 0;
  WordCounts counts{count_coding_words(strands, trusted, words, acquired_codons, false),
                    count_noncoding_words(outside_genes, words), reference_length, gc_per_mille(strands[0]),
                    // Neither state is ever ruled out.
                    0.02 + 0.96 * (known_bases(outside_genes) + 1.0) / (known_bases(strands[0]) + 1.0)};
  ContextModel model{column_of(counts, kind)};
  if (acquired_words == 0) return model;
  counts.coding = count_coding_words(strands, trusted, acquired_words, acquired_codons, true);
  counts.noncoding = shortened(counts.noncoding, acquired_words);
  model.acquired = column_of(counts, kind);
  return model;
}

}  // namespace ncdseq::engines::dna
