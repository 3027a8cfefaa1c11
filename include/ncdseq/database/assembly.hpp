#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "ncdseq/database/draw.hpp"

namespace ncdseq::database {

/// The references of a draw, laid out as a database stores them.
class Assembly {
 public:
  /// `pool` and `draw` must outlive the assembly.
  Assembly(const RecordPool& pool, const Draw& draw);

  [[nodiscard]] const Catalogue& catalogue() const { return catalogue_; }
  [[nodiscard]] const std::vector<OddRun>& odd_runs() const { return odd_; }
  [[nodiscard]] std::uint64_t packed_bytes() const { return packed_bytes_; }

  /// Streams the packed bases, in order.
  void copy_bases(const std::function<void(std::string_view)>& write) const;

  /// The number in the earlier database of a segment's first reference, if it came from there.
  [[nodiscard]] std::optional<std::uint64_t> earlier_reference(std::size_t segment) const;

 private:
  const RecordPool& pool_;
  const std::vector<Pick>& picks_;
  Catalogue catalogue_;
  std::vector<OddRun> odd_;
  std::uint64_t packed_bytes_ = 0;
};

}  // namespace ncdseq::database
