#include "ncdseq/pipeline/build.hpp"

#include <filesystem>

#include "ncdseq/engines/indexer.hpp"
#include "ncdseq/pipeline/compressor_choice.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"
#include "pipeline/builder.hpp"
#include "pipeline/calibration.hpp"
#include "pipeline/plan.hpp"

namespace ncdseq::pipeline {
namespace {

void show_build_plan(const runtime::Farm& farm, const engines::Engine& engine, runtime::Workload probes) {
  const engines::IndexPlan plan = plan_index(engine.database());
  const std::uint64_t cells = probes.rows * engine.columns().size();
  log::note("plan: {}{}; disk: {}", engine.describe(),
            cells == 0 ? "" : fmt::format(", and {} {} to calibrate", with_commas(cells), engine.unit()),
            as_bytes(static_cast<double>(plan.disk_bytes)));
  const double seconds =
      plan.core_seconds + (cells == 0 ? 0 : engine.cost(probes, engine.columns()) * engine.seconds_per_cost({}));
  show_cost(farm, seconds, plan.memory.rank_bytes + farm.most_threads() * plan.memory.thread_bytes,
            static_cast<double>(plan.disk_bytes + plan.scratch_bytes));
}

void finish_database(runtime::Farm& farm, const Run& run, Builder& builder, store::Database draft,
                     const std::string& output, bool calibrate) {
  const auto database = std::make_shared<store::Database>(std::move(draft));
  const auto engine = engines::open_engine(database, {});
  const runtime::Workload probes = calibrate ? usual_calibration_load(*engine) : runtime::Workload{};
  show_build_plan(farm, *engine, probes);
  if (run.options().dry_run) return;
  builder.complete(*database);
  if (probes.rows > 0) calibrate_ahead(farm, run, database);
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
  settings.merge(options.limits.settings());
  if (options.skip_unlabelled) settings["skip-unlabelled"] = "true";
  return settings;
}

void require_agreement(const ReferenceOptions& options, const store::Database& database) {
  database::Sampling asked = options.sampling;
  if (asked.mode == database::Mode::kAuto) asked.mode = database.catalogue.sampling.mode;
  asked.rank = labels::column_name(asked.rank);
  auto built = database.catalogue.sampling.settings();
  built.merge(engines::IndexLimits::in(database.provenance.settings).settings());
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
    if (!builder.has_files() && !options.paths.empty()) {
      log::note("{} is already finished: it holds all of these files", path);
      run.touch(path, store::Kind::kDatabase);
      return run.tidy_after(earlier.provenance);
    }
    run.claim(run.provenance(earlier.provenance.settings));
    finish_database(farm, run, builder, builder.draft(earlier.catalogue.sampling, std::nullopt), path, calibrate);
  });
}

}  // namespace ncdseq::pipeline
