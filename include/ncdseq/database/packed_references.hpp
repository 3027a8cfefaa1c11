#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ncdseq/database/packed_bases.hpp"
#include "ncdseq/database/segment.hpp"
#include "ncdseq/support/bytes.hpp"
#include "ncdseq/support/file.hpp"
#include "ncdseq/support/watch.hpp"

namespace ncdseq::database {

/// Where a database file keeps its arrays, in bytes. With this a rank maps it and needs no HDF5.
struct Layout {
  std::string path;
  std::uint64_t digest = 0;
  Range stamp;  ///< Holds the digest, which tells a file that was replaced.
  Range segments;
  Range bases;
  Range odd_runs;
  Range sizes;
  Range model;
  std::vector<Range> model_parts;  ///< Within the model.
  Range block_sums;  ///< Of the checked arrays. Empty in a draft, and in a database from before they were kept.
  NCDSEQ_FIELDS(path, digest, stamp, segments, bases, odd_runs, sizes, model, model_parts, block_sums)

  /// HDF5 does not checksum the arrays that are mapped.
  [[nodiscard]] std::array<Range, 4> checked_arrays() const { return {bases, odd_runs, sizes, model}; }
};

/// The letters of some references, in one reusable buffer.
struct Texts {
  std::string letters;
  std::vector<std::string_view> each;
};

/// A database's references, read in place from a shared read-only mapping. Each block is checked when it is first used,
/// so a run starts at once, and no rank reads what it does not need.
class PackedReferences {
 public:
  explicit PackedReferences(const Layout& layout);

  [[nodiscard]] std::uint64_t count() const { return count_references(segments_); }
  [[nodiscard]] std::span<const Segment> segments() const { return segments_; }
  /// C(y) of each reference.
  [[nodiscard]] std::span<const std::uint32_t> sizes(Range references) const;
  [[nodiscard]] std::string_view model_part(std::size_t part) const { return checked(unchecked_model_part(part)); }
  [[nodiscard]] std::string_view unchecked_model_part(std::size_t part) const {
    return model_.substr(model_parts_.at(part).begin, model_parts_[part].size());
  }
  void check_bases(Range positions) const { file_.release(checked(bases_.bytes_of(positions))); }
  /// Only those that have been checked are to be trusted. Eight bytes may be read on either side.
  [[nodiscard]] const std::uint8_t* unchecked_bases() const { return values_in<std::uint8_t>(bases_.bytes).data(); }
  /// All of them, which takes a pass to check.
  [[nodiscard]] const PackedBases& bases() const;
  [[nodiscard]] std::string bases_at(Range positions) const;
  /// The bases of `references`, to within three a segment.
  [[nodiscard]] std::uint64_t bases_in(Range references) const;

  /// A genome's records are joined by an N.
  void unpack(Range references, Texts& texts) const;

  /// Lets the pages of `references` leave memory, so that a database may be larger than it.
  void release(Range references) const;
  void release_model(std::string_view bytes) const { file_.release(bytes); }

  /// What `Layout::block_sums` is to hold.
  [[nodiscard]] std::vector<std::uint64_t> sum_blocks() const;

 private:
  /// Refuses the database if any block that `part` of an array touches is damaged.
  std::string_view checked(std::string_view part) const;  // NOLINT(modernize-use-nodiscard)
  [[nodiscard]] std::size_t first_segment(std::uint64_t reference) const;
  [[nodiscard]] std::uint64_t first_base(std::uint64_t reference) const;

  MappingWatch watch_;
  MappedFile file_;
  std::span<const Segment> segments_;
  PackedBases bases_;
  std::span<const std::uint32_t> sizes_;
  std::string_view model_;
  std::vector<Range> model_parts_;
  std::string path_;
  std::vector<std::string_view> blocks_;  // In the order of their sums.
  std::span<const std::uint64_t> block_sums_;
  mutable std::vector<std::atomic<bool>> is_checked_;
};

}  // namespace ncdseq::database
