#include "ncdseq/workflow/build.hpp"

#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"
#include "ncdseq/workflow/plan.hpp"

namespace ncdseq::workflow {
namespace {

void finish_database(Builder& builder, store::Database database, const std::string& output, bool dry_run) {
  log::note("plan: {}; disk: {}", describe_references(database),
            as_bytes(static_cast<double>(database_bytes(database))));
  if (dry_run) return;
  builder.complete(database);
  publish(database.layout.path, output);
  log::note("wrote {}", output);
}

}  // namespace

std::map<std::string, std::string> settings_of(const ReferenceOptions& options) {
  auto settings = options.manifest.empty() ? options.sampling.settings() : std::map<std::string, std::string>();
  settings["compressor"] = distance::name_of(options.method);
  if (options.skip_unlabelled) settings["skip-unlabelled"] = "true";
  return settings;
}

void require_agreement(const ReferenceOptions& options, const store::Database& database) {
  ReferenceOptions asked = options;
  if (asked.sampling.mode == reference::Mode::kAuto) asked.sampling.mode = database.catalogue.sampling.mode;
  asked.sampling.rank = labels::column_name(asked.sampling.rank);
  auto built = database.catalogue.sampling.settings();
  built["compressor"] = distance::name_of(database.method);
  for (const auto& [name, value] : settings_of(asked)) {
    if (!options.stated.contains(name) || built[name] == value) continue;
    refuse("--{} {}: {} was built with {}. Leave the option out, or build another database", name, value,
           database.layout.path, built[name].empty() ? "none" : built[name]);
  }
}

void build(cluster::Farm& farm, const ReferenceOptions& options, const std::string& output,
           const RunOptions& run_options, std::optional<std::uint64_t> median_query_length) {
  Run::hold(output, run_options, [&](Run& run) {
    Builder builder(farm, run, options);
    const store::Provenance provenance = run.provenance(settings_of(options));
    if (run.is_finished(output, store::Kind::kDatabase, provenance)) return run.tidy_after(provenance);
    run.claim(provenance);
    finish_database(builder, builder.draft(options.sampling, median_query_length), output, run_options.dry_run);
  });
}

void append(cluster::Farm& farm, const ReferenceOptions& options, const std::string& path,
            const RunOptions& run_options) {
  Run::hold(path, run_options, [&](Run& run) {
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
    finish_database(builder, builder.draft(earlier.catalogue.sampling, std::nullopt), path, run_options.dry_run);
  });
}

}  // namespace ncdseq::workflow
