#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ncdseq/reference/packed_references.hpp"

namespace ncdseq::distance {

enum class Method : std::uint8_t { kGzip, kBzip2, kLzma };
inline constexpr auto kMethodNames = std::to_array<std::string_view>({"gzip", "bzip2", "lzma"});
Method parse_method(std::string_view name);
inline std::string name_of(Method method) { return std::string(kMethodNames[static_cast<int>(method)]); }

/// A read, a mate or a window, and what `TileScorer::prepare` works out once for it.
struct QueryText {
  std::string_view forward;
  std::string reverse;
  std::array<std::uint32_t, 2> sizes{};  ///< C(x) of each strand.
};

/// The distances of some queries to the loaded references, at `[reference * queries + query]`.
struct Scores {
  std::vector<double> distances;
  std::vector<std::uint8_t> reversed;  ///< The reverse complement was nearer.
};

/// Scores rectangles of the query-by-reference grid. One per thread: it keeps its memory between calls.
class TileScorer {
 public:
  virtual ~TileScorer() = default;

  /// How many queries `score` wants at once.
  [[nodiscard]] virtual std::size_t width() const = 0;
  virtual void prepare(std::span<QueryText> queries) = 0;
  virtual void load(Range references) = 0;
  virtual void score(std::span<const QueryText> queries, Scores& scores) = 0;
};

/// `references` must outlive the scorer.
std::unique_ptr<TileScorer> make_scorer(Method method, const reference::PackedReferences& references,
                                        bool both_strands);

/// Cuts the references into the runs that `describe_references` takes.
std::vector<Range> description_ranges(Method method, const reference::PackedReferences& references);

/// What a database keeps about `range` for this method: each C(y), unless `references` has it already.
Bytes describe_references(Method method, const reference::PackedReferences& references, Range range);

}  // namespace ncdseq::distance
