#include "ncdseq/workflow/samples.hpp"

#include <filesystem>

#include "ncdseq/support/log.hpp"
#include "ncdseq/workflow/build.hpp"
#include "ncdseq/workflow/classify.hpp"
#include "ncdseq/workflow/predict.hpp"
#include "ncdseq/workflow/queries.hpp"
#include "workflow/sample_sheet.hpp"

namespace ncdseq::workflow {
namespace {

namespace fs = std::filesystem;

ClassifyOptions options_for(const Sample& sample, ClassifyOptions options) {
  options.output = fs::path(options.output) / (sample.name + ".h5");
  options.queries.paths = sample.paths;
  auto& pairing = options.queries.pairing;
  if (pairing == sequence::Pairing::kTwoFiles) pairing = sequence::Pairing::kInterleaved;
  if (sample.paired) pairing = sequence::Pairing::kTwoFiles;
  return options;
}

}  // namespace

void classify_samples(cluster::Farm& farm, const std::string& sheet, const ClassifyOptions& options,
                      const RunOptions& run_options) {
  const auto samples = read_sheet(sheet);
  if (!run_options.dry_run) make_folder(options.output);
  ClassifyOptions shared = options;
  std::optional<store::Database> database;
  std::optional<Calibration> calibration;
  if (!options.references.paths.empty() && !run_options.dry_run) {
    shared.references = {};
    shared.references.database = fs::path(options.output) / "database.hdf5";
    sequence::QueryFiles first_reads;
    for (const Sample& sample : samples) first_reads.sources.emplace_back(sample.paths[0]);
    build(farm, options.references, shared.references.database, run_options, median_length_of(first_reads));
  }
  if (!shared.references.database.empty())
    calibration.emplace(database.emplace(store::open_database(shared.references.database)));
  for (const Sample& sample : samples) {
    log::note("sample {} ({} of {})", sample.name, &sample - samples.data() + 1, samples.size());
    ClassifyOptions point = options_for(sample, shared);
    if (run_options.dry_run) point.output.clear();
    point.model.path.empty()
        ? classify_together(farm, {point}, point.output, run_options, calibration ? &*calibration : nullptr)
        : predict(farm, point, run_options);
  }
}

}  // namespace ncdseq::workflow
