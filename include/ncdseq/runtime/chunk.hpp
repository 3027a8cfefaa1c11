// The two ends of a grid: where rank 0 gets descriptions of chunks, and what a rank does with one.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "ncdseq/runtime/tiling.hpp"
#include "ncdseq/support/bytes.hpp"

namespace ncdseq::runtime {

/// A place in the input, which is a series of parts such as files. It means the same in every attempt at a run.
struct Position {
  std::uint64_t part = 0;
  std::uint64_t offset = 0;

  auto operator<=>(const Position&) const = default;
};

inline constexpr Position kEndOfInput{UINT64_MAX, 0};

/// What a chunk is a part of.
struct Span {
  Position begin;
  Position end;
  double share = 0;  ///< Of all of the run's input; an estimate will do.
};

struct Chunk {
  Span span;
  Bytes description;
};

/// Only one thread uses it, and never the main one.
class ChunkSource {
 public:
  virtual ~ChunkSource() = default;

  /// Where the next chunk begins; nothing at the end.
  virtual std::optional<Position> position() = 0;
  /// A chunk of about the `wanted` size that goes no further than `limit`, where an earlier attempt cut.
  virtual Chunk cut(Workload wanted, Position limit) = 0;
  virtual void skip_to(Position end) = 0;
};

/// A chunk in a rank's memory, with the evidence that the rank has for it.
class OpenChunk {
 public:
  virtual ~OpenChunk() = default;

  /// Longest first.
  [[nodiscard]] virtual std::span<const std::uint32_t> row_lengths() const = 0;
  /// The little that rank 0 keeps at hand of the chunk.
  [[nodiscard]] virtual Bytes summary() const = 0;
  /// Threads call this at the same time, but nothing else. Calling the result adds the tile to the evidence.
  /// Rows that the tile settles join `settled`. What that holds already only saves time.
  [[nodiscard]] virtual std::function<void()> score(Tile tile, RowSet& settled, std::size_t thread) = 0;
  [[nodiscard]] virtual Bytes pack_evidence() const = 0;
  virtual void merge_evidence(std::string_view packed) = 0;
  virtual void clear_evidence() = 0;
  /// All that is kept of the chunk, once the evidence covers it.
  virtual Bytes conclude(std::size_t thread) = 0;
};

/// Thrown for a chunk that cannot be scored until rank 0 has seen to something. The grid pauses, and gives the reason.
struct Deferral {
  Bytes reason;
};

/// One rank's side of a grid.
class GridWork {
 public:
  virtual ~GridWork() = default;

  [[nodiscard]] virtual const CostModel& costs() const = 0;
  virtual std::unique_ptr<OpenChunk> open(std::string_view description) = 0;
};

}  // namespace ncdseq::runtime
