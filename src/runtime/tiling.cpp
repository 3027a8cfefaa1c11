#include "ncdseq/runtime/tiling.hpp"

#include <algorithm>
#include <cmath>

namespace ncdseq::runtime {

Workload Workload::times(double factor) const {
  const auto scaled = [&](std::uint64_t count) -> std::uint64_t { return std::llround(factor * count); };
  return {scaled(rows), scaled(letters)};
}

void RowSet::add(std::uint64_t row) {
  words_.resize(std::max<std::size_t>(words_.size(), row / 64 + 1));
  words_[row / 64] |= std::uint64_t{1} << row % 64;
}

void RowSet::add(const RowSet& other) {
  words_.resize(std::max(words_.size(), other.words_.size()));
  for (std::size_t i = 0; i < other.words_.size(); ++i) words_[i] |= other.words_[i];
}

Tile Strip::take_tile(const CostModel& costs, double tile_cost, std::uint64_t fixed_width) {
  Range& next = waiting.back();
  const std::uint64_t end =
      fixed_width > 0 ? next.begin + std::min(fixed_width, next.size()) : costs.tile_end(load, next, tile_cost);
  const Tile tile{rows, {next.begin, end}};
  next.begin = end;
  if (next.empty()) waiting.pop_back();
  return tile;
}

double Strip::waiting_cost(const CostModel& costs) const {
  double cost = 0;
  for (const Range columns : waiting) cost += costs.cost(load, columns);
  return cost;
}

std::vector<Strip> cut_strips(const CostModel& costs, std::span<const std::uint32_t> lengths, double tile_cost,
                              std::uint64_t fixed_height) {
  std::vector<Strip> strips;
  for (std::uint64_t first = 0; first < lengths.size(); first = strips.back().rows.end) {
    const auto rest = lengths.subspan(first);
    const std::uint64_t height =
        fixed_height > 0 ? std::min<std::uint64_t>(fixed_height, rest.size()) : costs.strip_height(rest, tile_cost);
    Strip& strip = strips.emplace_back(Strip{{first, first + height}, {}, {costs.columns()}});
    for (const std::uint32_t length : rest.first(height)) strip.load += {1, length};
  }
  return strips;
}

void Coverage::add(Tile tile) {
  area_ += tile.rows.size() * tile.columns.size();
  const auto corner = [](const Tile& each) { return std::pair(each.rows.begin, each.columns.begin); };
  auto place = tiles_.insert(std::ranges::lower_bound(tiles_, corner(tile), {}, corner), tile);
  const auto join_next = [&](auto left) {
    const auto right = std::next(left);
    if (right == tiles_.end() || right->rows != left->rows || right->columns.begin != left->columns.end) return;
    left->columns.end = right->columns.end;
    tiles_.erase(right);
  };
  join_next(place);
  if (place != tiles_.begin()) join_next(std::prev(place));
}

void Coverage::add(const Coverage& other) {
  for (const Tile& tile : other.tiles_) add(tile);
}

void Coverage::mark(std::vector<Strip>& strips, Range columns) const {
  auto tile = tiles_.begin();
  for (Strip& strip : strips) {
    strip.waiting.clear();
    std::uint64_t reached = columns.begin;
    for (; tile != tiles_.end() && tile->rows == strip.rows; ++tile) {
      if (reached < tile->columns.begin) strip.waiting.push_back({reached, tile->columns.begin});
      reached = tile->columns.end;
    }
    if (reached < columns.end) strip.waiting.push_back({reached, columns.end});
  }
}

}  // namespace ncdseq::runtime
