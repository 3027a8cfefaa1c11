#include <algorithm>
#include <cmath>
#include <numeric>

#include "ncdseq/analysis/bootstrap.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"
#include "pipeline/community.hpp"

namespace ncdseq::pipeline {
namespace {

/// Genomes' places in the community, by the name of their class.
using Classes = std::map<std::string, std::vector<std::size_t>>;

Classes sort_into_classes(const Community& community, const CommunityOptions& options) {
  const labels::Labels& labels = community.labels;
  const bool has_classes = !options.rank.empty() || !options.shares.empty();
  const std::size_t column = options.rank.empty() ? 0 : labels.require_column(options.rank, "--rank");
  Classes classes;
  Examples classless;
  for (std::size_t i = 0; i < community.genomes.size(); ++i) {
    const auto& genome = community.genomes[i];
    const std::string name(has_classes ? labels.name(labels.row(genome.stretches[0].label_row)[column]) : "all");
    name.empty() ? classless.add(genome.name) : classes[name].push_back(i);
  }
  if (classes.empty()) refuse("no genome has a known {}", labels.columns[column]);
  if (classless.count() > 0) {
    log::warning("{} genomes have no known {}, and give no queries: {}", with_commas(classless.count()),
                 labels.columns[column], classless.list());
  }
  return classes;
}

std::vector<double> class_shares(const Classes& classes, const std::map<std::string, double>& stated) {
  constexpr double kRounding = 1e-6;
  std::vector<std::string> names;
  for (const auto& each : classes) names.push_back(each.first);
  double rest = 1;
  for (const auto& [name, share] : stated) {
    if (!classes.contains(name)) refuse("--shares: no genome is of the class '{}'{}", name, suggestion(name, names));
    rest -= share;
  }
  const std::size_t others = classes.size() - stated.size();
  if (rest < -kRounding || (others == 0 && rest > kRounding))
    refuse("--shares: they add up to {:g}, and must come to 1 with those of the other classes", 1 - rest);
  std::vector<double> shares;
  shares.reserve(names.size());
  for (const auto& name : names)
    shares.push_back(stated.contains(name) ? stated.at(name) : std::max(rest, 0.0) / static_cast<double>(others));
  return shares;
}

/// Whole numbers in proportion to `weights` that add up to `total`, by largest remainders.
std::vector<std::uint64_t> apportion(const std::vector<double>& weights, std::uint64_t total) {
  std::vector<std::uint64_t> counts(weights.size());
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (sum <= 0) return counts;
  const double scale = static_cast<double>(total) / sum;
  std::vector<std::pair<double, std::size_t>> shortfalls;
  std::uint64_t given = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    given += counts[i] = static_cast<std::uint64_t>(weights[i] * scale);
    shortfalls.emplace_back(static_cast<double>(counts[i]) - weights[i] * scale, i);
  }
  std::sort(shortfalls.begin(), shortfalls.end());
  for (std::size_t i = 0; given < total; ++i, ++given) ++counts[shortfalls[i % shortfalls.size()].second];
  return counts;
}

/// Breaks ties at random, or the queries left over would always go to the first names.
std::vector<std::uint64_t> apportion_fairly(std::vector<double> weights, std::uint64_t count, std::uint64_t seed) {
  Random random(seed);
  for (double& weight : weights) weight *= 1 + 1e-12 * random.unit();
  return apportion(weights, count);
}

}  // namespace

std::vector<std::uint64_t> share_queries(const Community& community, const CommunityOptions& options,
                                         std::uint64_t count, std::uint64_t seed) {
  const Classes classes = sort_into_classes(community, options);
  const auto class_counts = apportion_fairly(class_shares(classes, options.shares), count, seed);
  auto class_count = class_counts.begin();
  std::vector<std::uint64_t> counts(community.genomes.size());
  for (const auto& [name, members] : classes) {
    std::vector<double> weights;
    for (const std::size_t member : members) {
      const auto& genome = community.genomes[member];
      Random random(hash_bytes(genome.name, seed));
      const double abundance = std::exp(options.unevenness * analysis::draw_normal(random));
      weights.push_back(abundance * static_cast<double>(options.by_length ? genome.length : 1));
    }
    const auto member_counts = apportion_fairly(weights, *class_count++, hash_bytes(name, seed));
    for (std::size_t i = 0; i < members.size(); ++i) counts[members[i]] = member_counts[i];
  }
  return counts;
}

}  // namespace ncdseq::pipeline
