#include "ncdseq/engines/indexer.hpp"
#include "ncdseq/pipeline/build.hpp"
#include "ncdseq/pipeline/classify.hpp"
#include "ncdseq/pipeline/compressor_choice.hpp"

namespace ncdseq::pipeline {
namespace {

using Settings = std::map<std::string, std::string>;

Settings network_settings(const engines::NetworkOptions& network) {
  Settings settings{{"mode", std::string(neural::kModeNames[static_cast<std::size_t>(network.mode)])}};
  if (network.mode == neural::Mode::kSliding) settings["stride"] = std::to_string(network.stride);
  if (!network.keeps_embeddings) settings["no-embeddings"] = "true";
  return settings;
}

Settings rule_settings(const ClassifyOptions& point, std::optional<database::Method> method) {
  const auto rule = method ? policy_for(point, *method).rule : point.rule;
  const calls::Policy& policy = point.policy;
  Settings settings{{"rule", rule ? calls::name_of(*rule) : "auto"}, {"k", std::to_string(policy.k)}};
  if (rule == calls::Rule::kAverage && !policy.group_by.empty()) settings["group-by"] = policy.group_by;
  if (policy.all_ranks) settings["all-ranks"] = "true";
  return settings;
}

}  // namespace

calls::Policy policy_for(const ClassifyOptions& point, database::Method method) {
  calls::Policy policy = point.policy;
  policy.rule = engines::indexer_of(method)->settle_rule(point.rule);
  return policy;
}

Settings call_settings(const ClassifyOptions& point, std::optional<database::Method> method) {
  Settings settings = point.model.empty() ? rule_settings(point, method) : network_settings(point.engine.network);
  settings["strand"] = point.engine.both_strands ? "both" : "forward";
  return settings;
}

std::string sharing_key(const ClassifyOptions& point) {
  Settings settings = settings_of(point.references, point.references.sampling, known_compressor(point.references));
  if (point.references.sampling.is_random()) {
    settings.erase("per-class");
    settings.erase("fraction");
  }
  return pack(settings, point.engine.both_strands, point.queries.seed);
}

}  // namespace ncdseq::pipeline
