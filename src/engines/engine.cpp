#include "engines/indexers.hpp"
#include "ncdseq/calls/rule_caller.hpp"
#include "ncdseq/store/header.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::engines {

std::unique_ptr<calls::Caller> Engine::make_caller(const calls::Policy& policy) const {
  return std::make_unique<calls::RuleCaller>(catalogue(), policy);
}

std::string Engine::describe() const {
  const database::Sampling& sampling = catalogue().sampling;
  const std::string length =
      sampling.fragment_length > 0 ? fmt::format(", {} bases each", sampling.fragment_length) : "";
  return fmt::format("{} references ({}{}, {})", with_commas(catalogue().reference_count()),
                     sampling.settings()["sampling"], length, database::name_of(database().method));
}

IndexLimits IndexLimits::in(const std::map<std::string, std::string>& settings) {
  const auto number = [&](const char* name) {
    return settings.contains(name) ? parse_number<std::uint64_t>(settings.at(name)).value_or(0) : 0;
  };
  return {number("max-size"), number("shard-bases")};
}

std::map<std::string, std::string> IndexLimits::settings() const {
  std::map<std::string, std::string> stated;
  if (most_bytes > 0) stated["max-size"] = std::to_string(most_bytes);
  if (most_shard_bases > 0) stated["shard-bases"] = std::to_string(most_shard_bases);
  return stated;
}

std::unique_ptr<Indexer> indexer_of(database::Method method) {
  return method == database::Method::kDna ? dna_indexer() : ncd_indexer(method);
}

std::shared_ptr<Engine> open_engine(std::shared_ptr<store::Database> database, const EngineOptions& options) {
  const auto indexer = indexer_of(database->method);
  return indexer->open(std::move(database), options);
}

std::shared_ptr<Engine> open_file(const std::string& path, const EngineOptions& options, bool is_checked_elsewhere) {
  if (store::read_kind({path, store::H5File::Access::kRead}) == store::Kind::kModel) return open_model(path, options);
  return open_engine(std::make_shared<store::Database>(store::open_database(path, is_checked_elsewhere)), options);
}

std::shared_ptr<Engine> open_engine(const EngineSpec& spec) {
  auto engine = open_file(spec.path, spec.options, true);
  if (engine->spec().digest != spec.digest)
    refuse("{}: it was replaced during the run, or differs between nodes", spec.path);
  return engine;
}

std::uint64_t catalogue_bytes(std::uint64_t records, std::uint64_t segments) {
  constexpr std::uint64_t kProgramBytes = 28 << 20;
  return kProgramBytes + 256 * records + 3 * sizeof(database::Segment) * segments;
}

std::uint64_t catalogue_bytes(const database::Catalogue& catalogue) {
  return catalogue_bytes(catalogue.records.size(), catalogue.segments.size());
}

}  // namespace ncdseq::engines
