#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engines/dna/aligner.hpp"
#include "engines/dna/base_seeds.hpp"
#include "engines/dna/copies.hpp"
#include "engines/dna/open_shard.hpp"
#include "engines/dna/shortlist.hpp"

namespace ncdseq::engines::dna {

/// Finds copies of bases: close relatives, RNA genes and non-coding DNA.
class BaseCopyFinder {
 public:
  /// The queries must outlive their use.
  void take(std::span<const Strands> queries);
  /// Looks up the seeds of all of them in one pass over the shard's table.
  void look_up(const OpenShard& shard);
  /// Appends the copies of one query, from its seeds and the anchors, and prefetches for the next ones.
  void find(const OpenShard& shard, std::size_t query, std::span<const Anchor> anchors, Shortlist& shortlist,
            std::vector<Copy>& copies);

 private:
  struct QuerySeed {
    std::uint32_t key;
    std::uint16_t centre;
    std::uint8_t check;
    bool is_reversed;
    std::uint32_t first_place = 0;  ///< In `places_`.
    std::uint32_t count = 0;        ///< Of its places; or, if it is crowded, of its bucket's entries.
  };
  struct Probe {
    std::uint32_t seed_key;
    std::uint32_t seed : 24;
    std::uint32_t check : 8;
    [[nodiscard]] std::uint32_t key() const { return seed_key; }
  };
  struct Hit {
    Anchor anchor;
    std::uint32_t reference;
  };
  /// What an alignment covers, so that its many seeds extend it once.
  struct Covered {
    std::int32_t begin;
    std::int32_t end;
    std::int64_t least_diagonal;
    std::int64_t most_diagonal;
    std::uint32_t reference;
    std::uint32_t earlier;  ///< The place of the reference's previous one, plus one.
    std::uint32_t count;    ///< Of the reference's so far.
  };

  void draw_seeds(std::uint32_t seed_bases);
  void look_up_in(const SeedSection& section, std::span<const Probe> probes);
  [[nodiscard]] std::span<const QuerySeed> seeds_of(std::size_t query) const;
  void add_hit(const OpenShard& shard, Anchor anchor);
  void gather_hits(const OpenShard& shard, std::size_t query, std::size_t most_hits);
  void keep_likeliest(Shortlist& shortlist);
  void align_hits(const OpenShard& shard, const Bases& strand, bool is_reversed, std::vector<Copy>& copies);

  std::span<const Strands> queries_;
  std::uint32_t seed_bases_ = 0;  // Of the seeds that are drawn.
  std::vector<QuerySeed> seeds_;
  std::vector<std::uint32_t> seed_starts_;  // Of each query, then the end.
  std::vector<Probe> probes_;
  std::vector<Probe> spare_probes_;
  std::vector<Place> places_;

  // Of one query.
  std::vector<const QuerySeed*> crowded_seeds_;
  std::vector<Hit> hits_;
  std::vector<Shortlist::Entry> votes_;
  Aligner aligner_;
  std::vector<Covered> covered_;
  std::vector<std::uint32_t> marks_;  // Of each reference: its place in `votes_` or `covered_` plus one, and else 0.
};

}  // namespace ncdseq::engines::dna
