// Cuts a lineage string into names, and tells its style.

#include "ncdseq/labels/lineage.hpp"

#include "labels/lineage_styles.hpp"
#include "labels/nomenclature.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::labels {
namespace {

char separator_of(std::string_view text) {
  if (text.contains("|p__")) return '|';                                                   // MetaPhlAn
  if (text.size() > 1 && text[1] == ':' && text.find(';') >= text.size() - 1) return ',';  // SINTAX
  return ';';
}

Names names_in(std::string_view text) {
  const char separator = separator_of(text);
  if (text.ends_with(';')) text.remove_suffix(1);
  Names names = split(text, separator);
  for (auto& name : names) {
    name = trim(name);
    // RDP quotes the names that are not validly published.
    if (name.size() > 1 && name.starts_with('"') && name.ends_with('"')) name = name.substr(1, name.size() - 2);
  }
  while (names.size() > 1 && names.back().empty()) names.pop_back();
  return names;
}

}  // namespace

void add_name(Lineage& lineage, std::size_t rank, std::string_view name) {
  if (name.empty()) return;
  if (rank == kUnranked || !lineage.ranks.emplace(kRanks[rank].name, Label{std::string(name)}).second)
    lineage.left_out.emplace_back(name);
}

std::string_view without_root(std::string_view text) {
  for (const std::string_view root : {"Root;", "root;", "r__Root;", "rootrank;", "cellular organisms;"}) {
    if (text.starts_with(root)) text = trim(text.substr(root.size()));
  }
  return text;
}

Lineage parse_lineage(std::string_view text, Maker maker) {
  if (text.ends_with(';')) maker = Maker::kUnknown;  // Its last field is empty.
  if (text.contains("cellular organisms;")) maker = Maker::kNcbi;
  text = without_root(trim(text));
  if (text.starts_with("tax=")) text.remove_prefix(text.find('=') + 1);
  const Names names = names_in(text);
  if (has_rank_prefix(names[0])) return rank_by_prefixes(names);
  if (alternates_with_ranks(names)) return rank_by_alternation(names);
  if (is_superkingdom(names[0]) || (names.size() > 1 && is_realm_or_kingdom(names[0])))
    return infer_ranks(names, maker);
  return {};
}

Lineage parse_lineage(std::string_view text) { return parse_lineage(text, Maker::kUnknown); }

}  // namespace ncdseq::labels
