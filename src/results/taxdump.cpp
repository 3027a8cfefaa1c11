#include <algorithm>
#include <filesystem>
#include <unordered_map>
#include <unordered_set>

#include "ncdseq/results/assignments.hpp"
#include "ncdseq/support/log.hpp"

namespace ncdseq::results {
namespace {

enum Member { kNodes, kNames, kMerged, kDeleted, kMap };

/// An id that records of different taxa share, if there is one.
std::optional<std::string_view> find_ambiguous_id(const database::Catalogue& catalogue, const TaxonTree& tree) {
  std::unordered_map<std::string_view, std::uint32_t> taxids;
  for (const database::Record& record : catalogue.records) {
    const std::uint32_t taxid = tree.taxid_of(catalogue.labels.row(record.label_row));
    if (taxids.try_emplace(record.id, taxid).first->second != taxid) return record.id;
  }
  return std::nullopt;
}

// All ids are qualified or none, so that one rule renames the sequences to match.
void write_map(const database::Catalogue& catalogue, const TaxonTree& tree, TextOutput& out) {
  const auto ambiguous = find_ambiguous_id(catalogue, tree);
  if (ambiguous) {
    log::warning(
        "records of different taxa share ids such as {}, so seqid2taxid.map names each one FILE/RECORD. "
        "Rename the sequences likewise for other tools",
        *ambiguous);
  }
  const auto prefixes = database::file_prefixes(catalogue);
  const auto earlier = database::count_earlier_namesakes(catalogue);
  std::unordered_set<std::string_view> written;
  for (std::size_t i = 0; i < catalogue.records.size(); ++i) {
    const database::Record& record = catalogue.records[i];
    const std::uint32_t taxid = tree.taxid_of(catalogue.labels.row(record.label_row));
    if (taxid == 0 || (!ambiguous && !written.insert(record.id).second)) continue;
    std::string id = ambiguous ? fmt::format("{}/{}", prefixes[record.file], record.id) : record.id;
    if (ambiguous && earlier[i] > 0) id += fmt::format("#{}", earlier[i] + 1);
    std::ranges::replace_if(id, [](unsigned char letter) { return letter <= ' '; }, '_');
    out.print("{}\t{}\n", id, taxid);
  }
}

}  // namespace

std::vector<std::string> taxdump_files(const std::string& folder) {
  std::vector<std::string> paths;
  for (const char* name : {"nodes.dmp", "names.dmp", "merged.dmp", "delnodes.dmp", "seqid2taxid.map"})
    paths.push_back(std::filesystem::path(folder) / name);
  return paths;
}

void write_taxdump(const database::Catalogue& catalogue, const TaxonTree& tree, const std::string& folder) {
  make_folder(folder);
  const auto paths = taxdump_files(folder);
  TextOutput nodes(paths[kNodes]);
  TextOutput names(paths[kNames]);
  for (const auto& [name, rank, taxid, parent] : tree.nodes()) {
    // Some readers count NCBI's thirteen fields. The last ten are about divisions and genetic codes.
    nodes.print("{}\t|\t{}\t|\t{}\t|\t\t|\t0\t|\t0\t|\t1\t|\t0\t|\t0\t|\t0\t|\t0\t|\t0\t|\t\t|\n", taxid,
                tree.nodes()[parent].taxid, tree.is_lineage() && !rank.empty() ? rank : "no rank");
    names.print("{}\t|\t{}\t|\t\t|\tscientific name\t|\n", taxid, name);
  }
  TextOutput map(paths[kMap]);
  write_map(catalogue, tree, map);
  for (TextOutput* out : {&nodes, &names, &map}) out->finish();
  for (const Member empty : {kMerged, kDeleted}) TextOutput(paths[empty]).finish();
}

}  // namespace ncdseq::results
