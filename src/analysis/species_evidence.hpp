#pragma once

#include <map>

#include "analysis/aligned_reads.hpp"
#include "analysis/spread.hpp"

namespace ncdseq::analysis {

/// How far reads are from a species.
class Divergences {
 public:
  void add(double divergence, std::uint64_t reads);

  [[nodiscard]] std::uint64_t reads() const { return reads_; }
  [[nodiscard]] std::uint64_t reads_within(double divergence) const;
  /// Of the reads within `most`; NaN if there are none.
  [[nodiscard]] double median(double most = 1) const;
  [[nodiscard]] double mean(double most = 1) const;

 private:
  static constexpr double kStep = 0.001;
  static std::size_t step_of(double divergence);

  std::uint64_t reads_ = 0;
  std::vector<std::uint64_t> by_step_;
};

/// What a species' own reads say. Those are nearer to it than to any other species.
struct SpeciesEvidence {
  /// A read this near is usual within a species, and rare between two.
  static constexpr double kCloseDivergence = 0.02;

  struct OnReference {
    ReadSpread all;
    ReadSpread close;
    std::uint64_t matching_bases = 0;
  };

  Divergences divergences;
  std::uint64_t sure_reads = 0;                   ///< Those that are confidently called to a species.
  std::map<std::uint32_t, std::uint64_t> shared;  ///< By another species: the reads that line up with it too.
  std::map<std::uint32_t, OnReference> references;

  /// The one that matches most of the reads' bases.
  [[nodiscard]] const std::pair<const std::uint32_t, OnReference>& best_reference() const;
};

/// By species.
std::vector<SpeciesEvidence> gather_evidence(AlignedReads& reads);

}  // namespace ncdseq::analysis
