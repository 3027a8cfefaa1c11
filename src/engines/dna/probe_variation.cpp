#include "engines/dna/probe_variation.hpp"

#include <cmath>

#include "engines/dna/host_models.hpp"
#include "engines/dna/open_frames.hpp"
#include "engines/dna/protein_seeds.hpp"
#include "ncdseq/calls/hosts.hpp"
#include "ncdseq/sequence/bases.hpp"

namespace ncdseq::engines::dna {
namespace {

// The shares of the probes. The rest are strains.
constexpr double kHostShare = 0.15;
constexpr double kSisterShare = 0.2;

// Of a host's.
constexpr double kHomologueShare = 0.06;

// Strains of a species share 96% of their bases or more, and the species of a genus about 78% to 95% (Jain and others
// 2018, doi:10.1038/s41467-018-07641-9).
constexpr double kMostStrainDivergence = 0.04;
constexpr double kLeastSisterDivergence = 0.05;
constexpr double kMostSisterDivergence = 0.22;

double between(double low, double high, Random& random) { return low + (high - low) * random.unit(); }

/// Changes about `divergence` of the bases. In genes, most changes keep the protein.
void evolve(Strands& strands, double divergence, Random& random) {
  // A change of amino acid is kept this often, which leaves about seven in ten changes at third bases.
  constexpr double kReplacementOdds = 0.12;
  constexpr double kTriesPerChange = 2.6;
  constexpr std::size_t kLocusBases = 600;
  std::vector<std::uint8_t> is_coding(strands[0].size());
  // Loci differ in how fast they change: from a third of the mean to nearly twice it.
  std::vector<double> rates(strands[0].size() / kLocusBases + 1);
  for (double& rate : rates) rate = divergence * (between(0.1, 0.9, random) + between(0.1, 0.9, random));
  const auto other_than = [&](std::uint8_t base) -> std::uint8_t {
    return base ^ (random.below(3) > 0 ? 2 : 1 + 2 * random.below(2));  // Two in three are transitions.
  };
  Bases& bases = strands[0];
  for (const OpenFrame& gene : find_genes(strands)) {
    for (std::size_t at = gene.start; at < gene.start + 3 * gene.codons; ++at) {
      const std::size_t forward = gene.strand == 0 ? at : bases.size() - 1 - at;
      is_coding[forward] = 1;
      if (random.unit() >= kTriesPerChange * rates[forward / kLocusBases]) continue;
      std::uint8_t& base = strands[gene.strand][at];
      const std::uint8_t* const codon = &base - (at - gene.start) % 3;
      const std::uint8_t residue = residue_at(codon);
      const std::uint8_t earlier = std::exchange(base, other_than(base));
      const std::uint8_t changed = residue_at(codon);
      if (changed != residue && (changed == kStop || random.unit() >= kReplacementOdds)) base = earlier;
      bases[forward] = gene.strand == 0 ? base : 3 - base;
    }
  }
  for (std::size_t at = 0; at < bases.size(); ++at) {
    if (is_coding[at] == 0 && bases[at] != kUnknownBase && random.unit() < rates[at / kLocusBases])
      bases[at] = other_than(bases[at]);
  }
}

/// A long read often runs from shared sequence into an island that its relative lacks. Reversed, and not complemented,
/// the bases keep their make-up and are a copy of nothing.
void add_island(Bases& bases, Random& random) {
  constexpr double kBasesPerIsland = 8000;
  if (random.unit() >= std::min(0.5, static_cast<double>(bases.size()) / kBasesPerIsland)) return;
  std::reverse(bases.begin(),
               bases.begin() + std::lround(between(0.2, 0.95, random) * static_cast<double>(bases.size())));
}

/// What a host's homologue might keep of the longest gene: a stop stands for a change.
Residues homologue_of(const Strands& strands, Random& random) {
  const std::vector<OpenFrame> genes = find_genes(strands);
  Residues protein;
  if (!genes.empty()) translate(strands, std::ranges::max(genes, {}, &OpenFrame::codons), protein);
  const double identity = between(0.35, 0.75, random);
  for (std::uint8_t& residue : protein) residue = random.unit() < identity ? residue : kStop;
  return protein;
}

/// Most reads are accurate. The longer they are, the more are from Nanopore or PacBio, as a rule with up to one error
/// in seven bases, of which many are indels.
std::string as_sequenced(const std::string& letters, Random& random) {
  const double noisy_share = std::min(0.4, static_cast<double>(letters.size()) / 2000);
  if (random.unit() >= noisy_share) return sequence::with_errors(letters, 0.03 * std::pow(random.unit(), 4), 0, random);
  const double rate = between(0.01, random.below(3) == 0 ? 0.28 : 0.14, random);
  const double indel_share = between(0.2, 0.8, random);
  return sequence::with_errors(letters, rate * (1 - indel_share), rate * indel_share, random);
}

}  // namespace

ProbeOrigin vary_probe(std::string& letters, ReferenceKind kind, Random& random) {
  ProbeOrigin origin;
  Strands strands;
  encode_strands(letters, strands);
  // What identity a rank implies is known for genomes, but differs from gene to gene.
  const double lot = kind == ReferenceKind::kGenomes ? random.unit() : 1;
  if (lot < kHostShare) {
    constexpr std::size_t kPlantEvery = 4;
    origin.host = random.below(kPlantEvery) == 0 ? calls::kPlant : calls::kVertebrate;
    const Residues protein = random.unit() < kHomologueShare ? homologue_of(strands, random) : Residues();
    strands[0] = draw_host_bases(*origin.host, letters.size(), protein, random);
  } else if (lot < kHostShare + kSisterShare) {
    origin.is_sister = true;
    evolve(strands, between(kLeastSisterDivergence, kMostSisterDivergence, random), random);
  } else {
    evolve(strands, kMostStrainDivergence * random.unit() * random.unit(), random);
  }
  if (kind == ReferenceKind::kGenomes && !origin.host) add_island(strands[0], random);
  letters = as_sequenced(letters_of(strands[0]), random);
  return origin;
}

}  // namespace ncdseq::engines::dna
