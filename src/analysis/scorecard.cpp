#include "ncdseq/analysis/scorecard.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace ncdseq::analysis {
namespace {

std::uint64_t key_of(std::uint32_t high, std::uint32_t low) { return std::uint64_t{high} << 32 | low; }
std::uint32_t high_half(std::uint64_t key) { return key >> 32; }
std::uint32_t low_half(std::uint64_t key) { return static_cast<std::uint32_t>(key); }

}  // namespace

Scorecard::ClassId Scorecard::add_class() {
  names_.emplace_back();
  outcomes_.emplace_back();
  return names_.size() - 1;
}

Scorecard::ClassId Scorecard::class_id(std::string_view name) {
  if (const auto known = class_ids_.find(name); known != class_ids_.end()) return known->second;
  const ClassId id = add_class();
  names_[id] = name;
  return class_ids_[names_[id]] = id;
}

void Scorecard::add(std::string_view truth, std::string_view called, float confidence) {
  const ClassId true_class = class_id(truth);
  add(true_class, class_id(called), confidence);
}

void Scorecard::add(ClassId truth, ClassId called, float confidence) {
  ++pairs_[key_of(truth, called)];
  if (truth == kNoClass || called == kNoClass) return;
  has_confidences_ |= !std::isnan(confidence);
  const double score = std::isnan(confidence) ? 1 : std::clamp(confidence, 0.0F, 1.0F);
  outcomes_[called].add(2 * std::lrint(score * kLevels) + (truth == called ? 1 : 0));
}

void Scorecard::Outcomes::add(std::uint16_t code) {
  constexpr std::size_t kMostListed = 1 << 15;
  if (listed.size() == kMostListed) {
    counted.resize(kCodes);
    for (const std::uint16_t earlier : std::exchange(listed, {})) ++counted[earlier];
  }
  counted.empty() ? listed.push_back(code) : void(++counted[code]);
}

std::vector<Scorecard::Pair> Scorecard::confusion() const {
  std::vector<Pair> cells;
  for (const auto& [key, queries] : pairs_) {
    if (high_half(key) != kNoClass) cells.push_back({high_half(key), low_half(key), queries});
  }
  std::vector<ClassId> by_name(names_.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::stable_sort(by_name, {}, [&](ClassId id) { return std::string_view(names_[id]); });
  std::vector<ClassId> place_by_name(names_.size());
  for (ClassId place = 0; place < by_name.size(); ++place) place_by_name[by_name[place]] = place;
  const auto order = [&](const Pair& cell) { return key_of(place_by_name[cell.truth], place_by_name[cell.called]); };
  std::sort(cells.begin(), cells.end(), [&](const Pair& a, const Pair& b) { return order(a) < order(b); });
  return cells;
}

std::vector<Scorecard::Step> Scorecard::steps() const {
  std::vector<Step> steps;
  std::vector<std::uint64_t> counts(Outcomes::kCodes);
  for (ClassId id = 0; id < outcomes_.size(); ++id) {
    const auto& [listed, counted] = outcomes_[id];
    const auto take = [&](std::uint32_t level) {
      const Step step{id, level, std::exchange(counts[2 * level + 1], 0), std::exchange(counts[2 * level], 0)};
      if (step.right + step.wrong > 0) steps.push_back(step);
    };
    std::ranges::copy(counted, counts.begin());
    for (const std::uint16_t code : listed) ++counts[code];
    // Sorting a short list is quicker than a walk over every level.
    if (counted.empty() && listed.size() < kLevels / 20) {
      auto codes = listed;
      std::ranges::sort(codes, std::greater());
      for (const std::uint16_t code : codes) take(code / 2);
    } else {
      for (std::uint32_t level = kLevels + 1; level-- > 0;) take(level);
    }
  }
  return steps;
}

}  // namespace ncdseq::analysis
