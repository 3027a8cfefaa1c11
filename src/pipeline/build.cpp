#include "ncdseq/pipeline/build.hpp"

#include <filesystem>

#include "ncdseq/engines/indexer.hpp"
#include "ncdseq/pipeline/compressor_choice.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"
#include "pipeline/builder.hpp"
#include "pipeline/calibration.hpp"

namespace ncdseq::pipeline {
namespace {

void finish_database(runtime::Farm& farm, const Run& run, Builder& builder, store::Database draft,
                     const std::string& output, bool calibrate) {
  const auto database = std::make_shared<store::Database>(std::move(draft));
  const auto engine = engines::open_engine(database, {});
  const std::uint64_t pairs = calibrate ? usual_calibration_load(*engine).rows * engine->columns().size() : 0;
  log::note("plan: {}{}; disk: {}", engine->describe(),
            pairs == 0 ? "" : fmt::format(", and {} pairs to calibrate", with_commas(pairs)),
            as_bytes(static_cast<double>(database_bytes(*database))));
  if (run.options().dry_run) return;
  builder.complete(*database);
  if (pairs > 0) calibrate_ahead(farm, run, database);
  run.watch().require_unchanged();
  publish(database->layout.path, output);
  log::note("wrote {}", output);
}

}  // namespace

std::map<std::string, std::string> settings_of(const ReferenceOptions& options, database::Sampling sampling,
                                               std::optional<database::Method> method) {
  if (method && engines::indexer_of(*method)->takes_whole_genomes()) sampling.mode = database::Mode::kWhole;
  auto settings = options.manifest.empty() ? sampling.settings() : std::map<std::string, std::string>();
  settings["compressor"] = method ? database::name_of(*method) : "auto";
  if (options.skip_unlabelled) settings["skip-unlabelled"] = "true";
  return settings;
}

void require_agreement(const ReferenceOptions& options, const store::Database& database) {
  database::Sampling asked = options.sampling;
  if (asked.mode == database::Mode::kAuto) asked.mode = database.catalogue.sampling.mode;
  asked.rank = labels::column_name(asked.rank);
  auto built = database.catalogue.sampling.settings();
  built["compressor"] = database::name_of(database.method);
  for (const auto& [name, value] : settings_of(options, asked, options.method)) {
    if (!options.stated.contains(name) || built[name] == value) continue;
    refuse("--{} {}: {} was built with {}. Leave the option out, or build another database", name, value,
           database.layout.path, built[name].empty() ? "none" : built[name]);
  }
}

void build(runtime::Farm& farm, const ReferenceOptions& options, const std::string& output,
           const RunOptions& run_options, std::optional<std::uint64_t> median_query_length, bool calibrate) {
  Run::hold(output, run_options, [&](Run& run) {
    Builder builder(farm, run, options);
    const auto provenance_under = [&](std::optional<database::Method> method) {
      return run.provenance(settings_of(options, options.sampling, method));
    };
    const store::Provenance identity = provenance_under(known_compressor(options));
    if (run.is_finished(output, store::Kind::kDatabase,
                        provenance_under(compressor_behind(output, options, median_query_length))))
      return run.tidy_after(identity);
    run.claim(identity);
    finish_database(farm, run, builder, builder.draft(options.sampling, median_query_length), output, calibrate);
  });
}

void append(runtime::Farm& farm, const ReferenceOptions& options, const std::string& given_path,
            const RunOptions& run_options, bool calibrate) {
  // It is the database that grows, and not a link to it.
  const std::string path =
      std::filesystem::is_symlink(given_path) ? std::filesystem::weakly_canonical(given_path).string() : given_path;
  Run::hold(path, run_options, [&](Run& run) {
    run.watch().add("database", path);
    const store::Database earlier = store::open_database(path);
    (void)database::PackedReferences(earlier.layout).bases();  // Checks all that will be copied.
    require_agreement(options, earlier);
    if (!options.manifest.empty() || !earlier.provenance.inputs_of("manifest").empty()) {
      refuse("{}: a database made from a manifest holds just what that lists, so nothing can be appended", path);
    }
    ReferenceOptions added = options;
    added.method = earlier.method;
    Builder builder(farm, run, added, &earlier);
    if (!builder.has_files()) {
      log::note("{} is already finished: it holds all of these files", path);
      return run.tidy_after(earlier.provenance);
    }
    run.claim(run.provenance(earlier.provenance.settings));
    finish_database(farm, run, builder, builder.draft(earlier.catalogue.sampling, std::nullopt), path, calibrate);
  });
}

}  // namespace ncdseq::pipeline
