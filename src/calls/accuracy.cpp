#include "ncdseq/calls/accuracy.hpp"

#include <fmt/format.h>

#include <cmath>

namespace ncdseq::calls {
namespace {

/// Of the way from chance to certainty. Cohen's kappa is called slight up to here (Landis and Koch, 1977).
constexpr double kNearChance = 0.2;

/// A rank at which nearly all references agree says nothing of the method.
constexpr double kNoChoice = 0.95;

std::vector<std::size_t> columns_with_a_choice(std::span<const Accuracy> accuracies) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < accuracies.size(); ++column) {
    if (!std::isnan(accuracies[column].right) && accuracies[column].chance < kNoChoice) columns.push_back(column);
  }
  return columns;
}

}  // namespace

std::string describe_accuracy(std::span<const Accuracy> accuracies, const std::vector<std::string>& columns) {
  const auto shown = columns_with_a_choice(accuracies);
  if (shown.empty()) return "";
  const auto figure = [&](std::size_t column) {
    const auto [right, chance] = accuracies[column];
    return fmt::format("{:.0f}% at {} (chance: {:.0f}%)", 100 * right, columns[column], 100 * chance);
  };
  return fmt::format("on pieces of the references, most with their relatives held out, best guesses are right for {}{}",
                     figure(shown.front()), shown.size() > 1 ? " and " + figure(shown.back()) : "");
}

std::string near_chance_warning(std::span<const Accuracy> accuracies, const std::vector<std::string>& columns) {
  const auto shown = columns_with_a_choice(accuracies);
  if (shown.empty()) return "";
  const auto [right, chance] = accuracies[shown.front()];
  if (right - chance > kNearChance * (1 - chance)) return "";
  return fmt::format(
      "calls of {} are near chance ({:.0f}% right, against {:.0f}%), so only close copies of a reference will be "
      "classified. For reads against genomes, use --compressor dna",
      columns[shown.front()], 100 * right, 100 * chance);
}

}  // namespace ncdseq::calls
