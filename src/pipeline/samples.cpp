#include "ncdseq/pipeline/samples.hpp"

#include <filesystem>

#include "ncdseq/pipeline/build.hpp"
#include "ncdseq/pipeline/classify.hpp"
#include "ncdseq/support/log.hpp"
#include "pipeline/queries.hpp"
#include "pipeline/references.hpp"
#include "pipeline/sample_sheet.hpp"

namespace ncdseq::pipeline {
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

void classify_samples(runtime::Farm& farm, const std::string& sheet, const ClassifyOptions& options,
                      const RunOptions& run_options) {
  const auto samples = read_sheet(sheet);
  if (!run_options.dry_run) make_folder(options.output);
  ClassifyOptions shared = options;
  if (!options.references.paths.empty() && !run_options.dry_run) {
    shared.references = {};
    shared.references.database = fs::path(options.output) / "database.hdf5";
    sequence::QueryFiles first_reads;
    for (const Sample& sample : samples) first_reads.sources.emplace_back(sample.paths[0]);
    build(farm, options.references, shared.references.database, run_options, median_length_of(first_reads));
  }
  const auto engine = shared.references.paths.empty() ? open_named_engine(shared) : nullptr;
  for (const Sample& sample : samples) {
    log::note("sample {} ({} of {})", sample.name, &sample - samples.data() + 1, samples.size());
    ClassifyOptions point = options_for(sample, shared);
    if (run_options.dry_run) point.output.clear();
    classify_together(farm, {point}, point.output, run_options, engine);
  }
}

}  // namespace ncdseq::pipeline
