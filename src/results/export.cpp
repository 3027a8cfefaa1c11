#include "ncdseq/results/export.hpp"

#include <algorithm>
#include <set>

#include "ncdseq/results/assignments.hpp"
#include "ncdseq/results/profiles.hpp"
#include "ncdseq/results/tables.hpp"
#include "ncdseq/support/error.hpp"

namespace ncdseq::results {
namespace {

using enum Format;

bool is_one_of(Format format, std::initializer_list<Format> formats) { return std::ranges::count(formats, format) > 0; }
bool is_profile(Format format) { return is_one_of(format, {kKreport, kKrona, kCamiProfile, kTable, kBiom}); }

void check(const ExportOptions& options) {
  const Format format = options.format;
  const std::string_view name = kFormatNames[static_cast<std::size_t>(format)];
  if (options.paths.size() > 1 && !is_one_of(format, {kCamiProfile, kTable, kBiom}))
    refuse("--format {} takes one file: table, biom and cami-profile take several", name);
  if (options.counting.by_bases && !is_profile(format))
    refuse("--weight bases is for kreport, krona, cami-profile, table and biom, not for {}", name);
  if (!options.column.empty() && is_one_of(format, {kCalls, kHits, kEmbeddings, kManifest}))
    refuse("--rank is for other tools' formats, not for {}", name);
  if (is_one_of(format, {kBiom, kTaxdump}) && (options.output.empty() || is_stream(options.output)))
    refuse("--format {} needs -o with the name of a {}", name, format == kBiom ? "file" : "folder");
  const std::set<std::string> samples(options.samples.begin(), options.samples.end());
  if (!samples.empty() && (samples.size() != options.paths.size() || samples.size() != options.samples.size()))
    refuse("--sample: give {} different names, one for each file", options.paths.size());
}

std::vector<std::string> names_of(const ExportOptions& options) {
  return options.samples.empty() ? sample_names(options.paths) : options.samples;
}

void export_profiles(const ExportOptions& options) {
  const auto names = names_of(options);
  std::vector<Profile> profiles;
  for (std::size_t i = 0; i < names.size(); ++i)
    profiles.emplace_back(names[i], store::ResultReader(options.paths[i]), options.column, options.counting);
  if (options.format == kBiom) return write_biom(profiles, options.output, options.program);
  TextOutput out(options.output);
  if (options.format == kKreport) write_kreport(profiles[0], out);
  if (options.format == kKrona) write_krona(profiles[0], out);
  if (options.format == kCamiProfile) write_cami_profile(profiles, out);
  if (options.format == kTable) write_taxon_table(profiles, out);
  out.finish();
}

void export_references(const ExportOptions& options) {
  const store::H5File file(options.paths[0], store::H5File::Access::kRead);
  store::read_kind(file);
  const database::Catalogue catalogue = store::read_whole_catalogue(file);
  if (options.format == kTaxdump) return write_taxdump(catalogue, {catalogue.labels, options.column}, options.output);
  TextOutput out(options.output);
  write_manifest(catalogue, out);
  out.finish();
}

void export_queries(const ExportOptions& options) {
  const store::ResultReader result(options.paths[0]);
  const auto tree = [&] { return TaxonTree(result.catalogue().labels, options.column); };
  const double min_confidence = options.counting.min_confidence;
  TextOutput out(options.output);
  if (options.format == kCalls) write_calls(result, min_confidence, out);
  if (options.format == kHits) write_hits(result, out);
  if (options.format == kEmbeddings) write_embeddings(result, out);
  if (options.format == kKraken) write_kraken(result, tree(), min_confidence, out);
  if (options.format == kCamiBinning) write_cami_binning(result, tree(), min_confidence, names_of(options)[0], out);
  out.finish();
}

}  // namespace

void export_files(const ExportOptions& options) {
  check(options);
  if (is_profile(options.format)) return export_profiles(options);
  if (is_one_of(options.format, {kManifest, kTaxdump})) return export_references(options);
  export_queries(options);
}

}  // namespace ncdseq::results
