#include <algorithm>

#include "ncdseq/results/profiles.hpp"
#include "ncdseq/store/biom.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::results {
namespace {

struct Row {
  std::uint32_t taxid = 0;
  std::string rank;
  std::string name;
  std::vector<std::string> lineage;
  std::map<std::size_t, std::uint64_t> counts;  ///< By sample.
};

/// The ranks that any sample has.
std::vector<std::string> common_ranks(std::span<const Profile> profiles) {
  const TaxonTree& first = profiles[0].tree;
  std::vector<std::string> ranks;
  for (const Profile& profile : profiles) {
    if (profile.tree.ranks() != first.ranks() && !(first.is_lineage() && profile.tree.is_lineage()))
      refuse("{} and {} have different label columns, and cannot share a table", profiles[0].sample, profile.sample);
    ranks.insert(ranks.end(), profile.tree.ranks().begin(), profile.tree.ranks().end());
  }
  return labels::LabelsBuilder(ranks).labels().columns;
}

/// The row of what is unclassified, or of the root. It has its name for a lineage.
Row rankless_row(std::uint32_t taxid, const std::string& name, std::size_t rank_count) {
  Row row{taxid, "", name, std::vector<std::string>(rank_count), {}};
  row.lineage[0] = name;
  return row;
}

Row describe(const TaxonTree& tree, std::size_t node, const std::vector<std::string>& ranks) {
  if (node == TaxonTree::kRoot) return rankless_row(tree.nodes()[node].taxid, tree.nodes()[node].name, ranks.size());
  return {tree.nodes()[node].taxid, tree.nodes()[node].rank, tree.nodes()[node].name, tree.lineage_of(node, ranks), {}};
}

/// The unclassified row, and then the taxa by their lineages.
std::vector<Row> gather_rows(std::span<const Profile> profiles) {
  const auto ranks = common_ranks(profiles);
  std::vector<Row> rows{rankless_row(0, "unclassified", ranks.size())};
  std::map<std::uint32_t, std::size_t> row_of_taxid;
  for (std::size_t sample = 0; sample < profiles.size(); ++sample) {
    const Profile& profile = profiles[sample];
    if (profile.unclassified > 0) rows[0].counts[sample] = profile.unclassified;
    for (std::size_t node = 0; node < profile.direct.size(); ++node) {
      if (profile.direct[node] == 0) continue;
      const auto [place, is_new] = row_of_taxid.try_emplace(profile.tree.nodes()[node].taxid, rows.size());
      if (is_new) rows.push_back(describe(profile.tree, node, ranks));
      rows[place->second].counts[sample] = profile.direct[node];
    }
  }
  std::ranges::stable_sort(rows.begin() + 1, rows.end(), {}, &Row::lineage);
  return rows;
}

}  // namespace

void write_taxon_table(std::span<const Profile> profiles, TextOutput& out) {
  auto rows = gather_rows(profiles);
  out.write("taxid\trank\tname\tlineage");
  for (const Profile& profile : profiles) out.next_cell(profile.sample);
  out.write("\n");
  for (Row& row : rows) {
    std::erase(row.lineage, "");
    out.print("{}", row.taxid);
    for (const auto& text : {row.rank, row.name, join(row.lineage, ";")}) out.next_cell(text);
    for (std::size_t sample = 0; sample < profiles.size(); ++sample) {
      const auto count = row.counts.find(sample);
      out.print("\t{}", count == row.counts.end() ? 0 : count->second);
    }
    out.write("\n");
  }
}

void write_biom(std::span<const Profile> profiles, const std::string& path, const std::string& program) {
  store::BiomTable table;
  for (const Profile& profile : profiles) table.samples.push_back(profile.sample);
  for (Row& row : gather_rows(profiles))
    table.observations.push_back({std::to_string(row.taxid), std::move(row.lineage), std::move(row.counts)});
  store::write_biom(table, path, program);
}

}  // namespace ncdseq::results
