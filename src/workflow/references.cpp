#include "ncdseq/workflow/references.hpp"

#include "ncdseq/workflow/compressor_choice.hpp"
#include "ncdseq/workflow/plan.hpp"

namespace ncdseq::workflow {

References::References(cluster::Farm& farm, Run& run, const ReferenceOptions& options, const store::Database* opened)
    : options_(options), given_(opened) {
  if (options.database.empty()) {
    builder_.emplace(farm, run, options);
    return;
  }
  run.watch().add("database", options.database);
  if (given_ == nullptr) given_ = &read_.emplace(store::open_database(options.database));
  require_agreement(options, *given_);
  (void)reference::PackedReferences(given_->layout);  // Refuses one that was replaced since it was opened.
  run.add_input({"database", options.database, given_->layout.digest});
}

std::optional<distance::Method> References::method() const {
  return given_ != nullptr ? given_->method : known_compressor(options_);
}

std::optional<distance::Method> References::method_behind(const std::string& output,
                                                          std::optional<std::uint64_t> median_query_length) const {
  return given_ != nullptr ? given_->method : compressor_behind(output, options_, median_query_length);
}

std::map<std::string, std::string> References::settings(const reference::Sampling& sampling,
                                                        std::optional<distance::Method> method) const {
  if (given_ != nullptr) return {{"compressor", distance::name_of(given_->method)}};
  return settings_of(options_, sampling, method);
}

const store::Database& References::draft(const reference::Sampling& sampling,
                                         std::optional<std::uint64_t> median_query_length) {
  if (!builder_) return *given_;
  const auto key = sampling.settings();
  if (!built_.contains(key)) built_.emplace(key, builder_->draft(sampling, median_query_length));
  return built_.at(key);
}

void References::complete() {
  if (!builder_) return;
  for (auto& entry : built_) builder_->complete(entry.second);
}

std::uint64_t References::scratch_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& entry : built_) bytes += database_bytes(entry.second);
  if (built_.empty()) return bytes;
  for (const auto& record : built_.begin()->second.catalogue.records) bytes += record.length / 4;
  return bytes;
}

}  // namespace ncdseq::workflow
