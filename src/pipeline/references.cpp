#include "pipeline/references.hpp"

#include "ncdseq/pipeline/build.hpp"
#include "ncdseq/pipeline/compressor_choice.hpp"
#include "pipeline/plan.hpp"

namespace ncdseq::pipeline {

std::shared_ptr<engines::Engine> open_named_engine(const runtime::Farm& farm, const ClassifyOptions& options) {
  if (!options.model.empty()) return engines::open_model(options.model, options.engine);
  const auto [records, segments] = store::catalogue_size(options.references.database);
  require_room_for_records(records, engines::catalogue_bytes(records, segments), farm.rank_memory_bytes());
  const auto database = std::make_shared<store::Database>(store::open_database(options.references.database));
  require_agreement(options.references, *database);
  return engines::open_engine(database, options.engine);
}

References::References(runtime::Farm& farm, Run& run, const ClassifyOptions& options,
                       std::shared_ptr<engines::Engine> opened)
    : options_(options), given_(std::move(opened)) {
  if (options.references.database.empty() && options.model.empty()) {
    builder_.emplace(farm, run, options.references);
    return;
  }
  if (!given_) given_ = open_named_engine(farm, options);
  const store::Database& database = given_->database();
  const std::string role = options.model.empty() ? "database" : "model";
  run.watch().add(role, database.layout.path, database.stamp);
  run.add_input({role, database.layout.path, database.layout.digest});
}

bool References::needs_query_length() const {
  return builder_ && options_.references.sampling.mode == database::Mode::kAuto;
}

std::optional<database::Method> References::method() const {
  return given_ ? given_->database().method : known_compressor(options_.references);
}

std::optional<database::Method> References::method_behind(const std::string& output,
                                                          std::optional<std::uint64_t> median_query_length) const {
  return given_ ? method() : compressor_behind(output, options_.references, median_query_length);
}

std::map<std::string, std::string> References::settings(const database::Sampling& sampling,
                                                        std::optional<database::Method> method) const {
  if (!given_) return settings_of(options_.references, sampling, method);
  if (!options_.model.empty()) return {};
  return {{"compressor", database::name_of(given_->database().method)}};
}

std::shared_ptr<engines::Engine> References::engine(const database::Sampling& sampling,
                                                    std::optional<std::uint64_t> median_query_length) {
  if (!builder_) return given_;
  auto& database = built_[sampling.settings()];
  if (!database) database = std::make_shared<store::Database>(builder_->draft(sampling, median_query_length));
  return engines::open_engine(database, options_.engine);
}

bool References::complete() {
  if (!builder_) return false;
  for (auto& entry : built_) builder_->complete(*entry.second);
  return true;
}

std::uint64_t References::scratch_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& entry : built_) {
    const engines::IndexPlan plan = plan_index(*entry.second);
    bytes += plan.disk_bytes + plan.scratch_bytes;
  }
  if (built_.empty()) return bytes;
  for (const auto& record : built_.begin()->second->catalogue.records) bytes += record.length / 4;
  return bytes;
}

}  // namespace ncdseq::pipeline
