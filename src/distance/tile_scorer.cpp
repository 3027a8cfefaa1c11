#include "ncdseq/distance/tile_scorer.hpp"

#include "distance/ncd_scorer.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::distance {
namespace {

std::unique_ptr<Compressor> make_compressor(Method method) {
  if (method == Method::kBzip2) return make_bzip2();
  if (method == Method::kLzma) return make_lzma();
  return make_gzip();
}

}  // namespace

Method parse_method(std::string_view name) { return static_cast<Method>(choose("--compressor", name, kMethodNames)); }

std::unique_ptr<TileScorer> make_scorer(Method method, const reference::PackedReferences& references,
                                        bool both_strands) {
  return std::make_unique<NcdScorer>(make_compressor(method), references, both_strands);
}

std::vector<Range> description_ranges(Method method, const reference::PackedReferences& references) {
  // About a quarter of a second each.
  const std::uint64_t bases_each = method == Method::kGzip ? 4 << 20 : 1 << 19;
  std::vector<Range> ranges;
  std::uint64_t bases = bases_each;
  const auto segments = references.segments();
  reference::for_each_reference(segments, {0, references.count()}, [&](std::uint64_t reference, std::size_t segment) {
    if (bases >= bases_each) ranges.push_back({reference, reference}), bases = 0;
    ++ranges.back().end;
    bases += segments[segment].length;
  });
  return ranges;
}

Bytes describe_references(Method method, const reference::PackedReferences& references, Range range) {
  return measure_references(*make_compressor(method), references, range);
}

}  // namespace ncdseq::distance
