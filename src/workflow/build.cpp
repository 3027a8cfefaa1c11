#include "ncdseq/workflow/build.hpp"

#include <filesystem>

#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"
#include "ncdseq/workflow/calibration.hpp"
#include "ncdseq/workflow/compressor_choice.hpp"
#include "ncdseq/workflow/plan.hpp"

namespace ncdseq::workflow {
namespace {

void finish_database(cluster::Farm& farm, const Run& run, Builder& builder, store::Database database,
                     const std::string& output, bool calibrate) {
  const std::uint64_t pairs = calibrate ? pairs_to_calibrate_ahead(database) : 0;
  log::note("plan: {}{}; disk: {}", describe_references(database),
            pairs == 0 ? "" : fmt::format(", and {} pairs to calibrate", with_commas(pairs)),
            as_bytes(static_cast<double>(database_bytes(database))));
  if (run.options().dry_run) return;
  builder.complete(database);
  if (pairs > 0) calibrate_ahead(farm, run, database);
  run.watch().require_unchanged();
  publish(database.layout.path, output);
  log::note("wrote {}", output);
}

}  // namespace

std::map<std::string, std::string> settings_of(const ReferenceOptions& options, reference::Sampling sampling,
                                               std::optional<distance::Method> method) {
  if (method && distance::learns_model(*method)) sampling.mode = reference::Mode::kWhole;
  auto settings = options.manifest.empty() ? sampling.settings() : std::map<std::string, std::string>();
  settings["compressor"] = method ? distance::name_of(*method) : "auto";
  if (options.skip_unlabelled) settings["skip-unlabelled"] = "true";
  return settings;
}

void require_agreement(const ReferenceOptions& options, const store::Database& database) {
  reference::Sampling asked = options.sampling;
  if (asked.mode == reference::Mode::kAuto) asked.mode = database.catalogue.sampling.mode;
  asked.rank = labels::column_name(asked.rank);
  auto built = database.catalogue.sampling.settings();
  built["compressor"] = distance::name_of(database.method);
  for (const auto& [name, value] : settings_of(options, asked, options.method)) {
    if (!options.stated.contains(name) || built[name] == value) continue;
    refuse("--{} {}: {} was built with {}. Leave the option out, or build another database", name, value,
           database.layout.path, built[name].empty() ? "none" : built[name]);
  }
}

void build(cluster::Farm& farm, const ReferenceOptions& options, const std::string& output,
           const RunOptions& run_options, std::optional<std::uint64_t> median_query_length, bool calibrate) {
  Run::hold(output, run_options, [&](Run& run) {
    Builder builder(farm, run, options);
    const auto provenance_under = [&](std::optional<distance::Method> method) {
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

void append(cluster::Farm& farm, const ReferenceOptions& options, const std::string& given_path,
            const RunOptions& run_options, bool calibrate) {
  // It is the database that grows, and not a link to it.
  const std::string path =
      std::filesystem::is_symlink(given_path) ? std::filesystem::weakly_canonical(given_path).string() : given_path;
  Run::hold(path, run_options, [&](Run& run) {
    run.watch().add("database", path);
    const store::Database earlier = store::open_database(path);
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

}  // namespace ncdseq::workflow
