// Packed models are the rows, the tiles, and the number of those.

#include <algorithm>

#include "engines/dna/context_model.hpp"

namespace ncdseq::engines::dna {
namespace {

using Sizes = std::array<std::uint32_t, 2>;

std::vector<ContextTile> tiles_for(std::span<const Sizes> models) {
  std::vector<ContextTile> tiles;
  std::uint32_t rows = 0;
  for (std::uint32_t first = 0, end = 0; first < models.size(); first = end) {
    while (end < models.size() && end < first + kRowBytes && models[end] == models[first]) ++end;
    for (const std::uint32_t acquired : {0, 1}) {
      const std::uint32_t words = models[first][acquired];
      if (words > 0) tiles.push_back({rows, words, first, end - first, acquired, {}, {}});
      rows += 2 * words;
    }
  }
  return tiles;
}

std::size_t rows_in(std::span<const ContextTile> tiles) { return tiles.back().first_row + 2 * tiles.back().words; }

}  // namespace

ContextModels::ContextModels(std::string_view packed) : rows(values_in<Row>(packed).data()) {
  const std::size_t end = packed.size() - sizeof(std::uint64_t);
  const std::size_t tile_bytes = unpacked<std::uint64_t>(packed.substr(end)) * sizeof(ContextTile);
  tiles = values_in<ContextTile>(packed.substr(end - tile_bytes, tile_bytes));
}

Bytes ContextModels::pack(std::span<const ContextModel> models) {
  std::vector<Sizes> sizes;
  for (const auto& [usual, acquired] : models)
    sizes.push_back(
        {static_cast<std::uint32_t>(usual.costs.size() / 2), static_cast<std::uint32_t>(acquired.costs.size() / 2)});
  std::vector<ContextTile> tiles = tiles_for(sizes);
  Bytes packed(rows_in(tiles) * kRowBytes, '\0');
  for (ContextTile& tile : tiles) {
    for (std::size_t place = 0; place < tile.columns; ++place) {
      const ContextModel& model = models[tile.first_model + place];
      const ContextColumn& column = tile.acquired != 0 ? model.acquired : model.usual;
      tile.coding_entry_cost[place] = column.coding_entry_cost;
      tile.noncoding_entry_cost[place] = column.noncoding_entry_cost;
      for (std::size_t row = 0; row < column.costs.size(); ++row)
        packed[(tile.first_row + row) * kRowBytes + place] = static_cast<char>(column.costs[row]);
    }
  }
  return packed.append(bytes_of<ContextTile>(tiles)) + ncdseq::pack(std::uint64_t{tiles.size()});
}

std::uint64_t ContextModels::packed_bytes(std::span<const std::uint64_t> reference_lengths) {
  std::vector<Sizes> sizes(reference_lengths.size());
  std::ranges::transform(reference_lengths, sizes.begin(), context_words);
  const std::vector<ContextTile> tiles = tiles_for(sizes);
  return rows_in(tiles) * kRowBytes + tiles.size() * sizeof(ContextTile) + sizeof(std::uint64_t);
}

}  // namespace ncdseq::engines::dna
