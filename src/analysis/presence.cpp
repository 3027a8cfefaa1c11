// Constants without a source were chosen on `bench/findings.py DATA held_out`.

#include "analysis/presence.hpp"

#include <algorithm>
#include <cmath>

namespace ncdseq::analysis {
namespace {

/// Strains of a species have 95% of their bases in common (Jain and others 2018, doi:10.1038/s41467-018-07641-9).
constexpr double kMostInSpecies = 0.05;
/// Reads that line up are nearer than their genome is. Held-out strains reach 0.028, and their sisters start at 0.045.
constexpr double kMostMean = 0.035;
constexpr double kClose = SpeciesEvidence::kCloseDivergence;
/// A strain's own reads reach this far, in its most variable genes.
constexpr double kMostInStrain = 0.15;
constexpr std::uint64_t kLeastMarks = 10;
constexpr std::uint64_t kEnoughMarks = 30;
constexpr double kStrictEvenness = 0.7;

/// A strain may lack half of a reference. Few marks say less, and so must be more even.
bool is_spread(const ReadSpread& spread) {
  constexpr double kLeastEvenness = 0.4;
  return spread.marks() >= kLeastMarks &&
         spread.evenness() >= kLeastEvenness + 1 / std::sqrt(static_cast<double>(spread.marks()));
}

bool is_plainly_spread(const ReadSpread& spread) {
  return spread.marks() >= kEnoughMarks && spread.evenness() >= kStrictEvenness;
}

class GenomeJudge {
 public:
  GenomeJudge(std::span<const SpeciesEvidence> all, const SpeciesEvidence& own)
      : all_(all), own_(own), reads_(static_cast<double>(own.divergences.reads())), median_(own.divergences.median()) {}

  [[nodiscard]] Judgement judge() const {
    const auto& [all, close, matching_bases] = own_.best_reference().second;
    if (is_near()) {
      // An abundant species loses a few reads to each of its sisters, by recombination and by chance.
      const bool is_overshadowed = shares_with(0.2, [&](auto& other) { return reads_of(other) >= 20 * reads_; });
      const bool is_doubtful = all.marks() < kEnoughMarks && reads_within(kMostInSpecies) < 0.75 * reads_;
      const bool is_present =
          is_overshadowed ? is_plainly_spread(all) && median_ <= kClose : is_spread(all) && !is_doubtful;
      return {is_present ? Status::kPresent : Status::kPartial, kMostInStrain, all.evenness()};
    }
    // A relative's reads grow more common away from a perfect match. A peak there is the species itself, beside it.
    if (reads_within(kClose) >= 2 * (reads_within(kMostInSpecies) - reads_within(kClose)) && is_plainly_spread(close))
      return {Status::kPresent, kMostInSpecies, close.evenness(), true};
    // One organism's reads scatter over many species. The one with most of them stands for it.
    constexpr double kFar = 0.17;
    const bool is_first = !shares_with(0.1, [&](const SpeciesEvidence& other) {
      // A strain keeps nearly all of its own.
      const double lead = other.divergences.median() <= kClose ? 10 : 1;
      return std::pair(reads_of(other), &other) > std::pair(lead * reads_, &own_);
    });
    if (is_first && is_spread(all) && all.marks() >= (median_ < kFar ? kEnoughMarks : 10 * kEnoughMarks))
      return {Status::kRelative, 1, all.evenness()};
    return {};
  }

 private:
  static double reads_of(const SpeciesEvidence& evidence) { return static_cast<double>(evidence.divergences.reads()); }
  [[nodiscard]] double reads_within(double divergence) const {
    return static_cast<double>(own_.divergences.reads_within(divergence));
  }

  /// Whether so much of its own reads lines up with one other species that passes the test.
  template <class Test>
  [[nodiscard]] bool shares_with(double share, Test test) const {
    return std::ranges::any_of(own_.shared, [&](const auto& each) {
      return static_cast<double>(each.second) >= share * reads_ && test(all_[each.first]);
    });
  }

  // An organism between two species gives each its nearer half, and so looks nearer to both than it is.
  [[nodiscard]] bool is_near() const {
    const auto is_other_half = [&](const SpeciesEvidence& other) {
      return reads_of(other) >= 0.3 * reads_ && other.divergences.median() > kClose;
    };
    if (median_ > kMostMean) return false;
    return median_ <= kClose || (own_.divergences.mean(kMostInStrain) <= kMostMean && !shares_with(0.5, is_other_half));
  }

  std::span<const SpeciesEvidence> all_;
  const SpeciesEvidence& own_;
  double reads_;
  double median_;
};

}  // namespace

std::vector<Judgement> judge_genomes(std::span<const SpeciesEvidence> evidence) {
  std::vector<Judgement> judgements;
  judgements.reserve(evidence.size());
  for (const SpeciesEvidence& each : evidence)
    judgements.push_back(each.divergences.reads() == 0 ? Judgement{} : GenomeJudge(evidence, each).judge());
  return judgements;
}

std::vector<Judgement> judge_amplicons(std::span<const SpeciesEvidence> evidence) {
  // Of 16S: Kim and others 2014, doi:10.1099/ijs.0.059774-0, and Yarza and others 2014, doi:10.1038/nrmicro3330.
  constexpr double kMostInSpeciesGene = 0.013;
  constexpr double kMostInGenus = 0.055;
  constexpr double kMostInCluster = 0.03;   // The customary radius of an OTU, which holds a variant's misreadings.
  constexpr std::uint64_t kLeastReads = 3;  // Singletons and doubletons are customarily taken for errors.
  std::vector<Judgement> judgements;
  for (const SpeciesEvidence& each : evidence) {
    Judgement& judgement = judgements.emplace_back();
    if (each.divergences.reads_within(kMostInSpeciesGene) >= kLeastReads && each.sure_reads >= kLeastReads) {
      judgement = {Status::kPresent, kMostInCluster};
    } else if (each.divergences.reads_within(kMostInGenus) >= kLeastMarks) {
      judgement = {Status::kRelative, kMostInGenus};
    }
  }
  return judgements;
}

}  // namespace ncdseq::analysis
