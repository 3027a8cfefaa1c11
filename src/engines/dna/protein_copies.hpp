#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engines/dna/copies.hpp"
#include "engines/dna/diagonals.hpp"
#include "engines/dna/open_shard.hpp"
#include "engines/dna/shortlist.hpp"
#include "engines/dna/sketches.hpp"
#include "engines/dna/translated_queries.hpp"

namespace ncdseq::engines::dna {

/// Finds copies of protein, which outlast those of bases by far.
class ProteinCopyFinder {
 public:
  /// Does all that needs no shard.
  void take(std::span<const Strands> queries);
  /// Screens the seeds of all of them in one pass over the shard's tables. A seed keeps at most `most_hits`.
  void screen(const OpenShard& shard, std::size_t most_hits);
  /// Appends the copies of one query in the screened shard.
  void find(const OpenShard& shard, std::size_t query, Shortlist& shortlist, std::vector<Copy>& copies);
  /// Where the closest of those copies lie. Their bases may be alike too, though no seed shows it.
  [[nodiscard]] std::span<const Anchor> anchors() const { return anchors_; }

 private:
  /// The hits of one position of the queries in one table, among `places_`.
  struct Found {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };
  struct Hit {
    std::uint32_t position;
    Place place;
  };

  void draw_probes(Range queries, std::vector<ProteinProbe>& probes);
  /// Fills `found_` and `places_`, unless the hits are over `budget`.
  bool find_hits(const OpenShard& shard, std::span<const ProteinProbe> probes, std::size_t budget);
  void file_hits(const SeedSection& section, std::size_t table);
  void gather_hits(std::size_t query);
  void extend_hit(const OpenShard& shard, std::size_t query, Hit hit, std::vector<Copy>& copies);
  void extend_hits(const OpenShard& shard, std::size_t query, std::vector<Copy>& copies);
  /// Makes `hits_` the same places in the leaders' followers.
  void follow_leaders(const OpenShard& shard);
  void keep_best_anchors(std::size_t query, Shortlist& shortlist);

  TranslatedQueries queries_;
  std::vector<ProteinProbe> probes_;  // Of all queries, by key.
  std::vector<ProteinProbe> own_probes_;
  std::vector<ProteinProbe> spare_probes_;
  std::size_t most_hits_ = 0;
  bool is_screened_ = false;  // If not, the hits were too many, and `find` screens for itself.
  std::vector<SeedHit> seed_hits_;
  std::vector<std::array<Found, 2>> found_;
  std::vector<Place> places_;

  // Of one query.
  std::vector<Hit> hits_;
  std::vector<Hit> leaders_;
  std::vector<Anchor> anchors_;
  std::vector<Shortlist::Entry> anchor_merits_;
  ExtendedDiagonals extended_;
};

}  // namespace ncdseq::engines::dna
