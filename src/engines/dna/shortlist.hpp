#pragma once

#include <vector>

#include "engines/dna/index/reference_map.hpp"
#include "ncdseq/calls/evidence.hpp"

namespace ncdseq::engines::dna {

/// Bounds the references that a query is compared with, however many resemble it. In each view it keeps the best few,
/// and the best of as many sets of labels, so that a thousand strains do not crowd out a second species. It
/// also keeps the best of a few phyla, by which rRNA is known.
class Shortlist {
 public:
  struct Entry {
    std::uint32_t reference;
    std::uint32_t merit;
  };

  /// The map must outlive it.
  explicit Shortlist(const ReferenceMap& references) : references_(references) {}

  /// The spec and the piece must outlive the calls that follow.
  void start(const calls::EvidenceSpec& evidence_spec, const calls::PieceText& piece, bool keeps_all);
  [[nodiscard]] bool keeps_all() const { return length_ == SIZE_MAX; }
  /// How many references to keep.
  [[nodiscard]] std::size_t length() const { return length_; }
  /// A 1 for each entry that is kept. It lasts until the next call.
  std::span<const std::uint8_t> choose(std::span<const Entry> entries, std::size_t length);

 private:
  struct Ranked {
    std::uint64_t rank;
    std::uint32_t entry;
    const Reference* reference;
  };
  void keep_best(std::vector<Ranked>& ranked, std::size_t length);
  /// Of `seen_`.
  void keep_best_of_groups(std::uint32_t Reference::* group, std::size_t length);

  const ReferenceMap& references_;
  const calls::EvidenceSpec* evidence_spec_ = nullptr;
  const calls::PieceText* piece_ = nullptr;
  std::size_t length_ = 0;
  std::vector<std::uint8_t> is_kept_;
  std::vector<Ranked> seen_;
  std::vector<Ranked> best_of_groups_;
  std::vector<std::uint32_t> places_of_groups_;  // In `best_of_groups_`, plus one. All 0 between calls.
};

}  // namespace ncdseq::engines::dna
