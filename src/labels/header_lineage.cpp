// Finds the lineage in a FASTA header.

#include <algorithm>

#include "labels/lineage_styles.hpp"
#include "labels/nomenclature.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::labels {
namespace {

/// ACCESSION.START.STOP
bool is_silva_id(std::string_view id) {
  const auto parts = split(id, '.');
  return parts.size() == 3 && parse_number<std::uint64_t>(parts[1]) && parse_number<std::uint64_t>(parts[2]);
}

/// A kingdom is also a word of titles, so it opens a lineage only where a field starts.
bool opens_lineage(std::string_view text, bool starts_field) {
  constexpr std::size_t kLongestTopName = 64;
  const std::string_view top = text.substr(0, text.substr(0, kLongestTopName).find_first_of("; \t|"));
  if (!text.substr(top.size()).starts_with(';')) return false;
  return is_superkingdom(top) || has_rank_prefix(top) || (starts_field && is_realm_or_kingdom(top));
}

std::string_view before(std::string_view text, std::string_view end) { return text.substr(0, text.find(end)); }

}  // namespace

bool may_hold_lineage(std::string_view id, std::string_view description) {
  return id.contains(';') || description.contains(';');
}

Lineage lineage_in_header(std::string_view id, std::string_view description) {
  if (!may_hold_lineage(id, description)) return {};
  const std::string whole = std::string(id).append(" ").append(description);
  const std::string_view header = whole;
  if (const std::size_t sintax = header.find(";tax="); sintax != std::string_view::npos)
    return parse_lineage(before(before(header.substr(sintax + 1), ";"), "\t"));
  for (std::size_t start = 0; start < header.size(); ++start) {
    const char lead = start == 0 || start == id.size() + 1 ? '\t' : header[start - 1];
    if (lead != '\t' && lead != ' ' && lead != '|' && lead != '=') continue;
    std::string_view text = header.substr(start);
    if (!opens_lineage(without_root(text), lead == '\t')) continue;
    // UNITE's lineage is one of the fields of its id, and GTDB follows its own with [key=value] notes.
    if (lead == '|') text = before(start < id.size() && has_rank_prefix(text) ? before(text, " ") : text, "|");
    return parse_lineage(before(before(text, "\t"), " [loc"), is_silva_id(id) ? Maker::kSilva : Maker::kUnknown);
  }
  return {};
}

}  // namespace ncdseq::labels
