#include "ncdseq/labels/lineage.hpp"

#include <algorithm>

#include "ncdseq/support/text.hpp"

namespace ncdseq::labels {
namespace {

constexpr std::string_view kPrefixLetters = "dkpcofgs";  // In the order of kRanks.
constexpr auto kTopNames = std::to_array<std::string_view>({"Bacteria", "Archaea", "Eukaryota", "Viruses"});

bool is_top_name(std::string_view name) {
  return std::find(kTopNames.begin(), kTopNames.end(), name) != kTopNames.end();
}

/// The rank of the nth name in a lineage that has no kingdom.
std::size_t rank_at(std::size_t place) { return place == 0 ? 0 : place + 1; }

/// Splits "p__Bacillota", "sk__Bacteria" or "D_1__Firmicutes" into a rank and a name.
std::optional<std::pair<std::size_t, std::string_view>> split_prefix(std::string_view part) {
  const std::size_t end = part.find("__");
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view prefix = part.substr(0, end);
  std::size_t rank = end == 1 ? kPrefixLetters.find(prefix[0]) : std::string_view::npos;
  if (prefix == "sk") rank = 0;
  if (prefix == "t") rank = kRanks.size() - 1;
  if (prefix.starts_with("D_")) rank = rank_at(parse_number<std::uint8_t>(prefix.substr(2)).value_or(UINT8_MAX));
  if (rank >= kRanks.size()) return std::nullopt;
  return std::pair(rank, trim(part.substr(end + 2)));
}

}  // namespace

std::string column_name(std::string_view typed) {
  std::string name = lower_case(trim(typed));
  const bool top = name == "domain" || name == "acellular root" || name == "acellular_root" || name == "acellular.root";
  return top ? std::string(kRanks[0]) : name;
}

std::optional<std::size_t> rank_of(std::string_view column) {
  const auto* found = std::find(kRanks.begin(), kRanks.end(), column);
  return found == kRanks.end() ? std::nullopt : std::optional<std::size_t>(found - kRanks.begin());
}

Annotation parse_lineage(std::string_view text) {
  constexpr std::size_t kPlainRanks = 7;
  Annotation lineage;
  auto parts = split(text, text.find("|p__") == std::string_view::npos ? ';' : '|');  // MetaPhlAn has bars.
  for (auto& part : parts) part = trim(part);
  if (parts.size() > 1 && (parts[0] == "Root" || parts[0] == "root")) parts.erase(parts.begin());
  while (parts.size() > 1 && parts.back().empty()) parts.pop_back();
  const bool prefixed = split_prefix(parts[0]).has_value();
  if (!prefixed && !is_top_name(parts[0])) return lineage;
  // SILVA's eukaryotes have any number of levels, so their places say nothing of their ranks.
  if (!prefixed && parts.size() > kPlainRanks) parts.resize(1);
  for (std::size_t place = 0; place < parts.size(); ++place) {
    auto ranked = prefixed ? split_prefix(parts[place]) : std::pair(rank_at(place), parts[place]);
    if (!ranked || ranked->second.empty()) continue;
    if (place == 0 && ranked->first == 1) ranked->first = 0;  // Greengenes opens with k__Bacteria.
    lineage[std::string(kRanks[ranked->first])] = {std::string(ranked->second)};
  }
  return lineage;
}

Annotation lineage_in_header(std::string_view description) {
  if (description.find(';') == std::string_view::npos) return {};
  for (std::size_t start = 0; start < description.size(); ++start) {
    if (start > 0 && description[start - 1] != ' ' && description[start - 1] != '\t') continue;
    std::string_view text = description.substr(start);
    const std::string_view top = text.substr(0, text.substr(0, 64).find_first_of("; \t"));
    if (!text.substr(top.size()).starts_with(';') || !(is_top_name(top) || split_prefix(top))) continue;
    // GTDB follows the lineage with [key=value] notes.
    return parse_lineage(text.substr(0, std::min(text.find('\t'), text.find(" [loc"))));
  }
  return {};
}

}  // namespace ncdseq::labels
