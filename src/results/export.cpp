#include "ncdseq/results/export.hpp"

#include <algorithm>
#include <utility>

#include "ncdseq/results/assignments.hpp"
#include "ncdseq/results/profiles.hpp"
#include "ncdseq/results/tables.hpp"
#include "ncdseq/support/error.hpp"

namespace ncdseq::results {
namespace {

using enum Format;

bool is_one_of(Format format, std::initializer_list<Format> formats) { return std::ranges::contains(formats, format); }
bool is_profile(Format format) { return is_one_of(format, {kKreport, kKrona, kCamiProfile, kTable, kBiom}); }

void check(const ExportOptions& options) {
  const Format format = options.format;
  const std::string_view name = kFormatNames[std::to_underlying(format)];
  if (options.samples.paths.size() > 1 && !is_one_of(format, {kCamiProfile, kTable, kBiom}))
    refuse("--format {} takes one file: table, biom and cami-profile take several", name);
  if ((options.counting.by_bases || !options.samples.feature_table.empty()) && !is_profile(format)) {
    refuse("{} is for kreport, krona, cami-profile, table and biom, not for {}",
           options.counting.by_bases ? "--weight bases" : "--feature-table", name);
  }
  if (!options.column.empty() && is_one_of(format, {kCalls, kHits, kEmbeddings, kManifest, kBins}))
    refuse("--rank is for other tools' formats, not for {}", name);
  if (format == kTaxdump && (options.output.empty() || is_stream(options.output)))
    refuse("--format taxdump needs -o with the name of a folder");
}

void export_profiles(const ExportOptions& options) {
  ProfileWriter writer(options.format, options.output, options.program);
  analysis::for_each_sample(
      options.samples, [&](const analysis::Sample& sample) { writer.add({sample, options.column, options.counting}); });
  writer.finish();
}

void export_references(const ExportOptions& options) {
  const store::H5File file(options.samples.paths[0], store::H5File::Access::kRead);
  store::read_kind(file);
  const database::Catalogue catalogue = store::read_whole_catalogue(file);
  if (options.format == kTaxdump) return write_taxdump(catalogue, {catalogue.labels, options.column}, options.output);
  TextOutput out(options.output);
  write_manifest(catalogue, out);
  out.finish();
}

void export_queries(const ExportOptions& options, const analysis::Sample& sample) {
  const store::ResultReader& result = *sample.result;
  const auto tree = [&] { return TaxonTree(result.catalogue().labels, options.column); };
  const double min_confidence = options.counting.min_confidence;
  TextOutput out(options.output);
  if (options.format == kCalls) write_calls(result, min_confidence, out);
  if (options.format == kHits) write_hits(result, out);
  if (options.format == kEmbeddings) write_embeddings(result, out);
  if (options.format == kKraken) write_kraken(result, tree(), min_confidence, out);
  if (options.format == kCamiBinning) write_cami_binning(result, tree(), min_confidence, sample.name, out);
  if (options.format == kBins) write_bins(result, min_confidence, out);
  if (options.format == kQiime) write_qiime(result, tree(), min_confidence, out);
  out.finish();
}

}  // namespace

void export_files(const ExportOptions& options) {
  check(options);
  if (is_profile(options.format)) return export_profiles(options);
  if (is_one_of(options.format, {kManifest, kTaxdump})) return export_references(options);
  analysis::for_each_sample(options.samples, [&](const analysis::Sample& sample) { export_queries(options, sample); });
}

}  // namespace ncdseq::results
