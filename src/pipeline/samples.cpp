#include "ncdseq/pipeline/samples.hpp"

#include <filesystem>
#include <ranges>

#include "ncdseq/pipeline/build.hpp"
#include "ncdseq/pipeline/classify.hpp"
#include "ncdseq/sequence/files.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"
#include "pipeline/queries.hpp"
#include "pipeline/references.hpp"
#include "pipeline/sample_sheet.hpp"

namespace ncdseq::pipeline {
namespace {

namespace fs = std::filesystem;

ClassifyOptions options_for(const Sample& sample, ClassifyOptions options) {
  options.output = fs::path(options.output) / (sample.name + ".h5");
  QueryOptions& queries = options.queries;
  if (sample.single_paths.empty()) {
    queries.paths = sample.mate_paths;
    queries.pairing = sequence::Pairing::kTwoFiles;
  } else {
    queries.mate_paths = sample.mate_paths;
    queries.paths = sample.single_paths;
    if (queries.pairing == sequence::Pairing::kTwoFiles) queries.pairing = sequence::Pairing::kInterleaved;
  }
  return options;
}

/// Of the samples' first files. A bad one is refused when its sample's turn comes.
std::optional<std::uint64_t> median_length_in(const std::vector<Sample>& samples) {
  for (auto first = samples.begin(); first != samples.end(); ++first) {
    try {
      sequence::QueryFiles files;
      for (const Sample& sample : std::span(first, samples.end())) {
        if (!sample.fault.empty()) continue;
        const std::string& path = (sample.mate_paths.empty() ? sample.single_paths : sample.mate_paths)[0];
        files.sources.emplace_back(sequence::find_sequence_files({path}, sequence::Wanted::kReads)[0]);
      }
      return median_length_of(files);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
    }
  }
  return std::nullopt;
}

void warn_of_fault(const Sample& sample) { log::warning("sample {} is left out: {}", sample.name, sample.fault); }

void refuse_failed(const std::vector<Sample>& samples) {
  std::vector<std::string> faults;
  for (const Sample& sample : samples) {
    if (!sample.fault.empty()) faults.push_back(fmt::format("sample {}: {}", sample.name, sample.fault));
  }
  if (faults.empty()) return;
  refuse("{} of {} samples failed. Mend them and run the same command again, which does only those. {}", faults.size(),
         samples.size(), join(faults, "; "));
}

}  // namespace

void classify_samples(runtime::Farm& farm, const std::string& sheet, const ClassifyOptions& options,
                      const RunOptions& run_options) {
  auto samples = read_sheet(sheet);
  const auto is_sound = [](const Sample& sample) { return sample.fault.empty(); };
  if (std::ranges::none_of(samples, is_sound)) refuse_failed(samples);
  std::ranges::for_each(samples | std::views::filter(std::not_fn(is_sound)), warn_of_fault);
  if (!run_options.dry_run) make_folder(options.output);
  ClassifyOptions shared = options;
  if (!options.references.paths.empty() && !run_options.dry_run) {
    shared.references = {};
    shared.references.database = fs::path(options.output) / "database.hdf5";
    build(farm, options.references, shared.references.database, run_options, median_length_in(samples));
  }
  const auto engine = shared.references.paths.empty() ? open_named_engine(farm, shared) : nullptr;
  for (Sample& sample : samples) {
    if (!is_sound(sample)) continue;
    log::note("sample {} ({} of {})", sample.name, &sample - samples.data() + 1, samples.size());
    ClassifyOptions point = options_for(sample, shared);
    if (run_options.dry_run) point.output.clear();
    try {
      classify_together(farm, {point}, point.output, run_options, engine);
    } catch (const InputError& fault) {
      sample.fault = fault.what();
      warn_of_fault(sample);
    }
  }
  refuse_failed(samples);
}

}  // namespace ncdseq::pipeline
