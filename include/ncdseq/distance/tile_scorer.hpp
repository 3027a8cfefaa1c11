#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ncdseq/reference/packed_references.hpp"

namespace ncdseq::distance {

enum class Method : std::uint8_t { kGzip, kBzip2, kLzma, kDna };
inline constexpr auto kMethodNames = std::to_array<std::string_view>({"gzip", "bzip2", "lzma", "dna"});
Method parse_method(std::string_view name);
/// Nothing for "auto".
std::optional<Method> parse_method_or_auto(std::string_view name);
inline std::string name_of(Method method) { return std::string(kMethodNames[static_cast<int>(method)]); }

/// Whether the method learns a model of whole genomes, in parts, where the others compress pairs of texts.
inline bool learns_model(Method method) { return method == Method::kDna; }

struct Scoring {
  Method method = Method::kGzip;
  bool both_strands = true;
  bool small_windows = false;  ///< Memory is too short for a model to take thousands of reads at once.
  bool release_model = false;  ///< Memory is short, so a thread lets go of each part of the model when it moves on.
  bool keep_forward = false;   ///< On both strands, NCD also gives the forward strand's own distances.
};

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
  std::vector<double> forward;         ///< If `Scoring::keep_forward`.
};

/// Scores rectangles of the query-by-reference grid. One per thread: it keeps its memory between calls.
class TileScorer {
 public:
  virtual ~TileScorer() = default;

  /// How many queries `score` wants at once.
  [[nodiscard]] virtual std::size_t width() const = 0;
  virtual void prepare(std::span<QueryText> queries) = 0;
  virtual void load(Range references) = 0;
  /// Optional, after `load`: the calls of `score` until the next `load` are for runs of these queries.
  virtual void preview(std::span<const QueryText> /*queries*/) {}
  virtual void score(std::span<const QueryText> queries, Scores& scores) = 0;
};

/// `references` must outlive the scorer.
std::unique_ptr<TileScorer> make_scorer(const reference::PackedReferences& references, const Scoring& scoring);

/// Under a model, a reference at distance d from a query of this length weighs 2^(-d * scale).
double evidence_scale(std::uint64_t query_length);

/// Cuts the references into the runs that `describe_references` takes.
std::vector<Range> description_ranges(Method method, const reference::PackedReferences& references);

/// What a database keeps about `range` for this method: a part of its model, made by `threads`; or else each C(y).
Bytes describe_references(Method method, const reference::PackedReferences& references, Range range,
                          std::size_t threads);

}  // namespace ncdseq::distance
