#include "ncdseq/cluster/tiler.hpp"

#include <algorithm>

namespace ncdseq::cluster {
namespace {

constexpr double kPairOverheadBases = 100;
// These bound what a thread holds of a slice.
constexpr std::uint64_t kMaxSliceReferences = 2048;
constexpr std::uint64_t kMaxSliceBases = 512 << 10;
constexpr std::size_t kMaxStripPieces = 1024;
constexpr std::uint64_t kMaxStripBases = 1 << 20;

}  // namespace

Tiler::Tiler(const reference::PackedReferences& references, distance::Method method) : references_(references) {
  if (distance::learns_model(method)) model_parts_ = distance::description_ranges(method, references);
}

double Tiler::cost(Load load, Range references) const {
  if (!model_parts_.empty())
    return static_cast<double>(references.size()) * static_cast<double>(load.bases + load.pieces);
  const auto pieces = static_cast<double>(load.pieces);
  return static_cast<double>(references.size()) * (static_cast<double>(load.bases) + pieces * kPairOverheadBases) +
         pieces * static_cast<double>(references_.bases_in(references));
}

std::size_t Tiler::strip_height(std::span<const std::uint32_t> lengths, double slice_cost, std::size_t width,
                                std::size_t most) const {
  const Range wide = model_parts_.empty() ? Range{0, std::min(references_.count(), 16 * width)} : model_parts_[0];
  // A model has no lanes to fill, and its part stays in the caches for as long as the strip lasts.
  model_parts_.empty() ? most = std::min(most, kMaxStripPieces) : width = 1;
  Load load;
  std::size_t height = 0;
  while (height < std::min(lengths.size(), most)) {
    load.add(1, lengths[height++]);
    if (height % width == 0 && (load.bases >= kMaxStripBases || cost(load, wide) >= slice_cost)) break;
  }
  return height;
}

std::uint64_t Tiler::slice_end(Load load, Range references, double slice_cost) const {
  if (!model_parts_.empty()) {
    const auto passed = [&](Range part) { return part.end <= references.begin; };
    return std::min(references.end, std::partition_point(model_parts_.begin(), model_parts_.end(), passed)->end);
  }
  const auto fits = [&](std::uint64_t end) {
    const Range slice{references.begin, end};
    return references_.bases_in(slice) <= kMaxSliceBases && cost(load, slice) <= slice_cost;
  };
  std::uint64_t good = references.begin + 1;
  for (std::uint64_t bad = std::min(references.end, references.begin + kMaxSliceReferences) + 1; good + 1 < bad;) {
    const std::uint64_t middle = good + (bad - good) / 2;
    (fits(middle) ? good : bad) = middle;
  }
  // Two even slices rather than a full one and a sliver.
  if (good < references.end && references.end - good < good - references.begin)
    return references.end - references.size() / 2;
  return good;
}

}  // namespace ncdseq::cluster
