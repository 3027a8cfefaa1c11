#include "ncdseq/pipeline/compressor_choice.hpp"

#include "engines/ncd/gzip/deflate_format.hpp"
#include "ncdseq/database/draw.hpp"
#include "ncdseq/store/header.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::pipeline {

using database::Method;

std::optional<Method> known_compressor(const ReferenceOptions& options) {
  if (options.method) return options.method;
  // `distance` compares whole records unasked.
  const bool takes_whole =
      options.sampling.mode == database::Mode::kAuto || options.sampling.mode == database::Mode::kWhole;
  const bool samples = !options.manifest.empty() || !options.stated.empty() || !takes_whole;
  return samples ? std::optional(Method::kGzip) : std::nullopt;
}

CompressorChoice choose_compressor(const ReferenceOptions& options, const database::Catalogue& catalogue,
                                   std::optional<std::uint64_t> median_query_length) {
  if (const auto method = known_compressor(options))
    return {*method, options.method ? "" : "the sampling or a manifest is given"};
  const std::uint64_t n50 = database::n50(catalogue.records);
  const std::string records = fmt::format("the references (N50 {} bases)", with_commas(n50));
  const bool is_whole =
      options.sampling.mode == database::Mode::kWhole || database::suits_whole_records(n50, median_query_length);
  if (is_whole && n50 >= engines::gzip::kWindowBytes)
    return {Method::kDna, records + " are longer than gzip looks back"};
  if (is_whole) return {Method::kGzip, records + " are short enough to compare whole"};
  return {Method::kDna, records + " are too long for gzip to compare whole. --compressor gzip would sample fragments"};
}

std::optional<Method> compressor_behind(const std::string& output, const ReferenceOptions& options,
                                        std::optional<std::uint64_t> median_query_length) {
  if (const auto method = known_compressor(options)) return method;
  try {
    const store::H5File file(output, store::H5File::Access::kRead);
    store::read_kind(file);
    return choose_compressor(options, store::read_catalogue(file), median_query_length).method;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace ncdseq::pipeline
