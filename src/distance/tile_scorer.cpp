#include "ncdseq/distance/tile_scorer.hpp"

#include "distance/dna_scorer.hpp"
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

std::optional<Method> parse_method_or_auto(std::string_view name) {
  std::vector<std::string_view> names(kMethodNames.begin(), kMethodNames.end());
  names.emplace_back("auto");
  const std::size_t place = choose("--compressor", name, names);
  if (place == kMethodNames.size()) return std::nullopt;
  return static_cast<Method>(place);
}

std::unique_ptr<TileScorer> make_scorer(const reference::PackedReferences& references, const Scoring& scoring) {
  if (learns_model(scoring.method)) return std::make_unique<DnaScorer>(references, scoring);
  return std::make_unique<NcdScorer>(make_compressor(scoring.method), references, scoring);
}

double evidence_scale(std::uint64_t query_length) {
  return 2 * static_cast<double>(query_length) / dna::temperature(query_length);
}

std::vector<Range> description_ranges(Method method, const reference::PackedReferences& references) {
  if (learns_model(method)) return dna_parts(references);
  // Well under a second each.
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

Bytes describe_references(Method method, const reference::PackedReferences& references, Range range,
                          std::size_t threads) {
  if (learns_model(method)) return train_dna_part(references, range, threads);
  return measure_references(*make_compressor(method), references, range);
}

}  // namespace ncdseq::distance
