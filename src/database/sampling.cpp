#include "ncdseq/database/sampling.hpp"

#include <cmath>
#include <utility>

#include "ncdseq/support/error.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::database {

std::map<std::string, std::string> Sampling::settings() const {
  std::map<std::string, std::string> used{{"sampling", std::string(kModeNames[std::to_underlying(mode)])}};
  const auto draws = [&](Mode random) { return mode == Mode::kAuto || (mode == random && !from_table); };
  if (fragment_length > 0) used["fragment-length"] = std::to_string(fragment_length);
  if (!rank.empty()) used["rank"] = rank;
  if (draws(Mode::kProportional) && mode != Mode::kAuto) {
    const double inverse = std::round(1 / fraction);
    used["fraction"] = 1 / inverse == fraction ? fmt::format("1/{:.0f}", inverse) : fmt::format("{}", fraction);
  }
  if (draws(Mode::kBalanced)) used["per-class"] = std::to_string(per_class);
  if (draws(Mode::kBalanced) || draws(Mode::kProportional)) used["seed"] = std::to_string(seed);
  if (from_table) used["manifest"] = "table";
  return used;
}

Sampling Sampling::from_settings(const std::map<std::string, std::string>& settings) {
  Sampling sampling;
  for (const auto& [name, value] : settings) {
    const std::uint64_t number = parse_number<std::uint64_t>(value).value_or(0);
    if (name == "sampling") sampling.mode = parse_mode(value);
    if (name == "fragment-length") sampling.fragment_length = number;
    if (name == "rank") sampling.rank = value;
    if (name == "fraction") sampling.fraction = parse_fraction(value);
    if (name == "per-class") sampling.per_class = number;
    if (name == "seed") sampling.seed = number;
    if (name == "manifest") sampling.from_table = true;
  }
  return sampling;
}

Mode parse_mode(std::string_view name) { return static_cast<Mode>(choose("--sampling", name, kModeNames)); }

double parse_fraction(std::string_view text) {
  const auto parts = split(text, '/');
  const auto number = [&](std::size_t part) { return parse_number<double>(trim(parts[part])).value_or(NAN); };
  const double value = number(0) / (parts.size() > 1 ? number(1) : 1);
  if (parts.size() > 2 || !(value > 0 && value <= 1)) {
    refuse("--fraction {}: give a number above 0 and at most 1, such as 1/1500 or 0.001", text);
  }
  return value;
}

}  // namespace ncdseq::database
