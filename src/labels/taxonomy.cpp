#include "ncdseq/labels/taxonomy.hpp"

#include <algorithm>
#include <filesystem>

#include "ncdseq/support/file.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::labels {
namespace {

constexpr auto kMembers = std::to_array<std::string_view>({"nodes.dmp", "names.dmp", "merged.dmp"});
constexpr auto kMainRanks =
    std::to_array<std::string_view>({"superkingdom", "domain", "acellular root", "phylum", "class", "order", "family",
                                     "genus", "species", "subspecies"});
constexpr std::size_t kMaxLineBytes = 1 << 20;
constexpr int kMaxDepth = 1000;

std::string_view next_field(std::string_view& line) {
  const std::size_t tab = line.find("\t|");
  const std::size_t end = tab != std::string_view::npos ? tab + 1 : line.find('|');
  const std::string_view field = trim(line.substr(0, end));
  line.remove_prefix(end == std::string_view::npos ? line.size() : end + 1);
  return field;
}

std::int8_t main_rank(std::string_view rank) {
  if (std::find(kMainRanks.begin(), kMainRanks.end(), rank) == kMainRanks.end()) return -1;
  return static_cast<std::int8_t>(rank_of(column_name(rank)).value_or(-1));
}

template <class Entry>
void sort_by_taxid(std::vector<Entry>& entries) {
  const auto before = [](const Entry& a, const Entry& b) { return a.taxid < b.taxid; };
  if (!std::is_sorted(entries.begin(), entries.end(), before)) std::stable_sort(entries.begin(), entries.end(), before);
}

template <class Entry>
const Entry* find(const std::vector<Entry>& entries, std::uint32_t taxid) {
  const auto found = std::partition_point(entries.begin(), entries.end(), [&](auto& e) { return e.taxid < taxid; });
  return found != entries.end() && found->taxid == taxid ? &*found : nullptr;
}

}  // namespace

std::vector<std::string> Taxonomy::files(const std::string& path) {
  if (!std::filesystem::is_directory(path)) return {path};
  std::vector<std::string> found;
  for (const auto member : kMembers) {
    const auto file = std::filesystem::path(path) / member;
    if (std::filesystem::exists(file)) found.push_back(file);
  }
  return found;
}

Taxonomy::Taxonomy(const sequence::Source& source) : source_name_(source.name) {
  try {
    if (std::filesystem::is_directory(source.path)) {
      for (const auto& file : files(source.path)) {
        sequence::Input input(file);
        read(base_name(file), input);
      }
    } else {
      sequence::Input input(source.path, sequence::Input::Kind::kArchive);
      while (const auto member = input.next_member()) read(base_name(*member), input);
    }
  } catch (const sequence::DamagedData& fault) {
    refuse("{}: cannot read it as a taxdump folder, tar or zip archive: {}", source_name_, fault.what());
  }
  if (nodes_.empty() || names_.empty()) refuse("{}: a taxdump needs nodes.dmp and names.dmp", source_name_);
  sort_by_taxid(nodes_);
  sort_by_taxid(names_);
  sort_by_taxid(merges_);
}

void Taxonomy::read(const std::string& member, sequence::Input& input) {
  const std::size_t kind = std::find(kMembers.begin(), kMembers.end(), member) - kMembers.begin();
  if (kind == kMembers.size()) return;
  sequence::LineReader lines(input);
  for (std::size_t number = 1; lines.peek() >= 0; ++number) {
    std::string_view line = trim(without_byte_order_mark(lines.line(kMaxLineBytes)));
    if (line.empty()) continue;
    const auto next_taxid = [&] {
      const std::string_view field = next_field(line);
      const auto taxid = parse_number<std::uint32_t>(field);
      if (!taxid) refuse("{}: {}: line {}: '{:.40}' is not a taxid", source_name_, member, number, field);
      return *taxid;
    };
    const std::uint32_t taxid = next_taxid();
    if (kind == 0) {
      nodes_.push_back({taxid, next_taxid(), main_rank(next_field(line))});
    } else if (kind == 2) {
      merges_.push_back({taxid, next_taxid()});
    } else if (const auto name = next_field(line); line.contains("scientific name")) {
      if (name.empty() || name.find_first_of("\t\r") != std::string_view::npos) {
        refuse("{}: {}: line {}: the name is empty, or a '|' is missing after it", source_name_, member, number);
      }
      names_.push_back({taxid, static_cast<std::uint32_t>(name.size()), name_text_.size()});
      name_text_ += name;
    }
  }
}

Label Taxonomy::label_of(std::uint32_t taxid) const {
  const Name* name = find(names_, taxid);
  if (name == nullptr) refuse("{}: names.dmp has no scientific name for taxid {}", source_name_, taxid);
  return {name_text_.substr(name->offset, name->size), taxid};
}

std::optional<Annotation> Taxonomy::lineage(std::uint32_t taxid) const {
  const Node* node = find(nodes_, taxid);
  if (const Merge* merge = node == nullptr ? find(merges_, taxid) : nullptr) node = find(nodes_, merge->into);
  if (node == nullptr) return std::nullopt;
  const Node& own = *node;
  Annotation lineage;
  for (int depth = 0; depth < kMaxDepth; ++depth) {
    if (node->rank >= 0) lineage[std::string(kRanks[node->rank].name)] = label_of(node->taxid);
    // NCBI has many ranks below the species, and most viruses there have none.
    if (node->rank == main_rank("species") && own.rank < 0) lineage["strain"] = label_of(own.taxid);
    if (node->parent == node->taxid || node->parent == 0) return lineage;
    const Node* parent = find(nodes_, node->parent);
    if (parent == nullptr && node->parent == 1) return lineage;
    if (parent == nullptr) refuse("{}: nodes.dmp lacks {}, the parent of {}", source_name_, node->parent, node->taxid);
    node = parent;
  }
  refuse("{}: nodes.dmp: the ancestors of taxid {} form a loop", source_name_, taxid);
}

}  // namespace ncdseq::labels
