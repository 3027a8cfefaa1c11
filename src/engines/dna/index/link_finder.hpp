#pragma once

#include <vector>

#include "engines/dna/base_seeds.hpp"
#include "engines/dna/diagonals.hpp"
#include "engines/dna/index/links.hpp"

namespace ncdseq::engines::dna {

/// A stretch of a genome that follows a leader.
struct Following {
  Range bases;   ///< Within the genome.
  Place leader;  ///< What lines up with the first of them.
};

/// Finds where each genome of a genus copies the earlier ones.
class LinkFinder {
 public:
  /// Eight bytes may be read around the packed bases.
  explicit LinkFinder(const std::uint8_t* packed_bases) : packed_bases_(packed_bases) {}

  /// Forgets the earlier genomes.
  void start_genus();
  /// In order, without overlaps. Each stretch follows the leader that is most like it.
  std::vector<Following> find(const Bases& bases, std::span<const BaseSeed> seeds);
  /// Whether the leader has just these bases, which `following` must hold.
  [[nodiscard]] bool leader_has(const Bases& bases, const Following& following, Range some) const;
  /// Makes a leader of the genome at `positions`, by the seeds that were indexed for it.
  void add_leader(Range positions, std::span<const BaseSeed> seeds);

 private:
  struct Slot {
    std::uint32_t key = 0;  ///< 0 if it is free.
    std::uint32_t leader : 24 = 0;
    std::uint32_t check : 8 = 0;
    Place centre;
  };
  struct Candidate {
    Following following;
    double identity;
  };
  /// The seed's own, or else a free one.
  [[nodiscard]] std::size_t slot_of(std::uint32_t key, std::uint8_t check) const;
  /// `place` lines up with the point before base `at`.
  [[nodiscard]] bool is_same(const Bases& bases, std::size_t at, Place place) const;
  [[nodiscard]] Candidate extend(const Bases& bases, std::size_t at, Place place, Range leader) const;

  const std::uint8_t* packed_bases_;
  std::vector<Range> leaders_;
  std::vector<Slot> slots_;
  std::size_t filled_ = 0;
  ExtendedDiagonals extended_;
};

}  // namespace ncdseq::engines::dna
