// Lineages that state the rank of each name.

#include <algorithm>

#include "labels/lineage_styles.hpp"
#include "labels/nomenclature.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::labels {
namespace {

std::size_t rank_named(std::string_view name) { return rank_of(column_name(name)).value_or(kUnranked); }

std::size_t rank_of_prefix(std::string_view prefix) {
  if (prefix == "sk") return kSuperkingdom;
  if (prefix.starts_with("D_")) {
    const std::size_t level = parse_number<std::size_t>(prefix.substr(2)).value_or(kMainRanks.size());
    return level < kMainRanks.size() ? kMainRanks[level] : kUnranked;
  }
  const auto* found = std::ranges::find(kRanks, prefix, &Rank::prefix);
  return found != kRanks.end() ? found - kRanks.begin() : rank_named(prefix);
}

/// Without a known prefix, it is all name.
std::pair<std::size_t, std::string_view> split_prefix(std::string_view text) {
  constexpr std::size_t kLongestPrefix = 20;
  const std::string_view start = text.substr(0, kLongestPrefix);
  const std::size_t end = std::min(start.find("__"), start.find(':'));
  if (end == std::string_view::npos) return {kUnranked, text};
  const std::size_t rank = rank_of_prefix(text.substr(0, end));
  const std::string_view name = trim(text.substr(end + (text[end] == ':' ? 1 : 2)));
  return {rank, rank != kUnranked || name.empty() ? name : text};
}

}  // namespace

bool has_rank_prefix(std::string_view name) {
  const std::size_t rank = split_prefix(name).first;
  // Notes in headers look like "strain:K-12;" or "c:1;", so a colon opens a lineage only at its top.
  const bool has_colon = name.find(':') < name.find("__");
  return rank != kUnranked && (!has_colon || rank == kSuperkingdom || rank == kKingdom);
}

Lineage rank_by_prefixes(const Names& names) {
  Lineage lineage;
  for (const auto& text : names) {
    auto [rank, name] = split_prefix(text);
    // Greengenes opens with k__Bacteria, and UNITE with k__Fungi.
    if (&text == names.data() && rank == kKingdom && is_superkingdom(name)) rank = kSuperkingdom;
    add_name(lineage, rank, name);
  }
  return lineage;
}

bool alternates_with_ranks(const Names& names) { return names.size() > 1 && names[1] == "domain"; }

Lineage rank_by_alternation(const Names& names) {
  Lineage lineage;
  for (std::size_t i = 0; i < names.size(); i += 2)
    add_name(lineage, i + 1 < names.size() ? rank_named(names[i + 1]) : kUnranked, names[i]);
  return lineage;
}

}  // namespace ncdseq::labels
