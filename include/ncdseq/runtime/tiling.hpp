// The shape of a grid, and its cutting into tiles. What rows and columns stand for is the cost model's business.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ncdseq/support/fields.hpp"
#include "ncdseq/support/range.hpp"

namespace ncdseq::runtime {

/// Some rows of the grid, and the sum of their lengths.
struct Workload {
  std::uint64_t rows = 0;
  std::uint64_t letters = 0;

  void operator+=(Workload other) {
    rows += other.rows;
    letters += other.letters;
  }
  [[nodiscard]] Workload times(double factor) const;
};

/// What rectangles of a grid cost, in units of its own, and which shapes are scored well.
class CostModel {
 public:
  virtual ~CostModel() = default;

  [[nodiscard]] virtual Range columns() const = 0;
  /// Columns may come in rounds of so many, each for one shard of the data. The first round may settle a row, which
  /// then needs no other.
  [[nodiscard]] virtual std::uint64_t shards() const { return 1; }
  [[nodiscard]] virtual double cost(Workload rows, Range columns) const = 0;
  /// How many of the rows with these `lengths`, longest first, make the next strip for tiles of this cost.
  [[nodiscard]] virtual std::size_t strip_height(std::span<const std::uint32_t> lengths, double tile_cost) const = 0;
  /// Where a tile that starts with `columns` ends. It takes one at least.
  [[nodiscard]] virtual std::uint64_t tile_end(Workload rows, Range columns, double tile_cost) const = 0;
};

/// Rows count within their chunk, from the longest.
struct Tile {
  Range rows;
  Range columns;
};

/// Some of a chunk's rows, at a bit each.
class RowSet {
 public:
  void add(std::uint64_t row);
  void add(const RowSet& other);
  [[nodiscard]] bool contains(std::uint64_t row) const {
    return row / 64 < words_.size() && (words_[row / 64] >> row % 64 & 1) != 0;
  }

 private:
  std::vector<std::uint64_t> words_;

 public:
  NCDSEQ_FIELDS(words_)
};

/// Rows of like length, and the columns that they have yet to meet.
struct Strip {
  Range rows;
  Workload load;
  std::vector<Range> waiting;  ///< The last is next.
  NCDSEQ_FIELDS(rows, load, waiting)

  /// `fixed_width` of 0 goes by the cost.
  Tile take_tile(const CostModel& costs, double tile_cost, std::uint64_t fixed_width);
  [[nodiscard]] double waiting_cost(const CostModel& costs) const;
};

/// `fixed_height` of 0 goes by the cost.
std::vector<Strip> cut_strips(const CostModel& costs, std::span<const std::uint32_t> lengths, double tile_cost,
                              std::uint64_t fixed_height);

/// The tiles of a chunk that some evidence covers.
class Coverage {
 public:
  void add(Tile tile);
  void add(const Coverage& other);
  /// In rows times columns.
  [[nodiscard]] std::uint64_t area() const { return area_; }
  /// Leaves waiting in each of `strips` just what is not covered.
  void mark(std::vector<Strip>& strips, Range columns) const;

 private:
  std::vector<Tile> tiles_;  // In order, with neighbours joined.
  std::uint64_t area_ = 0;

 public:
  NCDSEQ_FIELDS(tiles_, area_)
};

}  // namespace ncdseq::runtime
