#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engines/dna/copies.hpp"
#include "engines/dna/extensions.hpp"
#include "engines/dna/runs.hpp"
#include "engines/dna/sketches.hpp"
#include "engines/dna/translated_queries.hpp"

namespace ncdseq::engines::dna {

/// Finds copies of protein, which outlast those of bases by far.
class ProteinCopyFinder {
 public:
  /// Does all that needs no part.
  void prepare(std::span<const Strands> queries);
  /// Screens the seeds of all the prepared queries in one pass over the part's index.
  void screen(const Part& part);
  /// Appends the copies of one query in the screened part.
  void find(const Part& part, std::size_t query, std::vector<Copy>& copies);
  /// Where the closest of those copies lie. Their bases may be alike too, though no seed shows it.
  [[nodiscard]] std::span<const Anchor> anchors() const { return anchors_; }

 private:
  /// If not, they were too many, and `find` screens for itself.
  [[nodiscard]] bool keeps_hits() const { return !first_hits_.empty(); }
  void append_probes(std::size_t query, std::vector<QuerySketch>& probes) const;
  /// Fills `hits_`, unless there are more than `max_hits`. A group of probes has one bucket.
  bool find_hits(const Part& part, std::span<const QuerySketch> probes, std::span<const std::uint32_t> group_starts,
                 std::size_t max_hits);
  void screen_and_extend(const Part& part, std::size_t query, std::vector<Copy>& copies);
  void extend_hits(const Part& part, std::size_t query, std::size_t first_hit, std::vector<Copy>& copies);
  void add_anchor(const Part& part, const OpenFrame& copied, std::uint32_t query_bases, std::uint32_t source,
                  std::uint32_t reference_strand);
  void extend_hit(const Part& part, std::size_t query, std::size_t place, std::vector<Copy>& copies);
  [[nodiscard]] Extension extension_of(const Part& part, std::size_t hit, Side side) const;

  /// A reference's strong copies of one stretch of the query.
  struct Family {
    std::uint32_t copies = 0;
    std::int32_t reach = 0;
  };

  TranslatedQueries queries_;
  std::vector<QuerySketch> probes_;  // Of all queries, by bucket.
  std::vector<std::uint32_t> group_starts_;
  std::vector<QuerySketch> spare_probes_;
  std::vector<LookUp> look_ups_;
  std::vector<SeedHit> hits_;
  std::vector<SeedHit> spare_hits_;
  std::vector<ShortExtensions> extensions_;
  std::vector<std::uint32_t> first_hits_;  // Of each query.
  RunIndex strands_;
  RunIndex genes_;
  std::vector<Anchor> anchors_;
  ExtendedDiagonals extended_;
  std::vector<Family> families_;  // Of each reference. All empty between queries.
  std::int32_t full_families_reach_ = 0;
};

}  // namespace ncdseq::engines::dna
