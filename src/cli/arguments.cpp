#include "cli/arguments.hpp"

#include <cmath>

#include "ncdseq/support/error.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::cli {
namespace {

/// A number followed by one of `units`; NaN otherwise.
double with_unit(std::string_view typed, const std::map<std::string, double>& units) {
  const std::size_t end = std::min(typed.find_first_not_of("0123456789."), typed.size());
  const auto unit = units.find(lower_case(trim(typed.substr(end))));
  return parse_number<double>(typed.substr(0, end)).value_or(NAN) * (unit == units.end() ? NAN : unit->second);
}

}  // namespace

std::string dashed(const std::string& name) { return (name.size() == 1 ? "-" : "--") + name; }

void Arguments::add_defaults(Values config) {
  // A flag also wins over the other way of saying the same thing.
  const Values rivals{{"db", {"reference", "labels", "taxonomy", "manifest", "model"}},
                      {"reference", {"db", "model"}},
                      {"model", {"db", "reference", "labels", "taxonomy", "manifest"}},
                      {"query", {"samples"}},
                      {"samples", {"query"}},
                      {"steps", {"train-seconds"}},
                      {"train-seconds", {"steps"}},
                      {"backbone", {"layers", "width", "inner-width", "filter-width", "filter-span", "filter-period"}}};
  for (const auto& [flag, others] : rivals) {
    for (const auto& other : has(flag) ? others : std::vector<std::string>()) config.erase(other);
  }
  for (const auto& entry : config) {
    if (!has(entry.first)) from_config.insert(entry.first);
  }
  values.merge(config);
}

bool Arguments::is_on(const std::string& name) const {
  constexpr auto kAnswers = std::to_array<std::string_view>({"false", "true"});
  return choose("value for " + dashed(name), text(name, "false"), kAnswers) == 1;
}

std::vector<std::string> Arguments::list(const std::string& name) const {
  return has(name) ? values.at(name) : std::vector<std::string>();
}

std::string Arguments::text(const std::string& name, const std::string& fallback) const {
  return has(name) ? values.at(name).back() : fallback;
}

std::string Arguments::required(const std::string& name) const {
  if (!has(name)) refuse("{} is missing: see --help", dashed(name));
  return text(name);
}

std::optional<std::uint64_t> Arguments::count(const std::string& name, std::uint64_t least, std::uint64_t most) const {
  if (!has(name)) return std::nullopt;
  const auto value = parse_number<std::uint64_t>(text(name));
  if (!value || *value < least || *value > most) {
    refuse("{} {}: give a whole number {}", dashed(name), text(name),
           most == UINT64_MAX ? fmt::format("of at least {}", least)
                              : fmt::format("from {} to the limit of {}", least, most));
  }
  return value;
}

std::optional<double> Arguments::number(const std::string& name, double least, double most) const {
  if (!has(name)) return std::nullopt;
  const double value = parse_number<double>(text(name)).value_or(NAN);
  if (!(value >= least && value <= most))
    refuse("{} {}: give a number from {} to {}", dashed(name), text(name), least, most);
  return value;
}

std::optional<double> Arguments::seconds(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  const std::string typed = text(name);
  double value = with_unit(typed, {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}});
  const auto days = split(typed, '-');
  if (const auto clock = split(days.back(), ':'); clock.size() == 3 && days.size() <= 2) {
    const auto part = [](std::string_view digits) { return with_unit(digits, {{"", 1}}); };
    value =
        ((days.size() == 2 ? 24 * part(days[0]) : 0) + part(clock[0])) * 3600 + part(clock[1]) * 60 + part(clock[2]);
  }
  if (std::isnan(value))
    refuse("{} {}: give a time such as 90 (seconds), 30m, 1.5h, 2d or 12:00:00", dashed(name), typed);
  return value;
}

std::optional<std::uint64_t> Arguments::size(const std::string& name, double bare_unit) const {
  if (!has(name)) return std::nullopt;
  std::map<std::string, double> units{{"", bare_unit}, {"b", 1}};
  double size = 1;
  for (const std::string prefix : {"k", "m", "g", "t"})
    units[prefix] = units[prefix + "b"] = units[prefix + "ib"] = size *= 1024;
  const double value = with_unit(text(name), units);
  if (!(value >= 1 && value < 0x1p63)) refuse("{} {}: give a size such as 500M or 4G", dashed(name), text(name));
  return static_cast<std::uint64_t>(value);
}

}  // namespace ncdseq::cli
