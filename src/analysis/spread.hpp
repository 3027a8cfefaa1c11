#pragma once

// Where reads lie along a reference.

#include <cstdint>
#include <vector>

#include "ncdseq/support/range.hpp"

namespace ncdseq::analysis {

/// An organism's reads come from all of its genome. Those of a plasmid, a prophage or a conserved gene that another
/// organism shares with it pile up in a few places.
class ReadSpread {
 public:
  /// A read, by its bases in a reference of `span` bases. A long one leaves several marks.
  void add(Range bases, std::uint64_t span);

  [[nodiscard]] std::uint64_t marks() const { return marks_; }
  /// About 1 for marks at random places, however few, and near 0 for a pile.
  [[nodiscard]] double evenness() const;

 private:
  static constexpr std::size_t kWindows = 1024;

  std::uint64_t marks_ = 0;
  std::vector<std::uint32_t> windows_;  // Each mark's, until there are `kWindows` marks. Then each window's marks.
};

/// The bases of a reference that reads cover, to the nearest few.
class Coverage {
 public:
  explicit Coverage(std::uint64_t span);

  void add(Range bases);
  [[nodiscard]] double breadth() const;

 private:
  std::uint64_t cell_bases_;
  std::vector<bool> is_covered_;
};

}  // namespace ncdseq::analysis
