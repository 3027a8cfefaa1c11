#include <filesystem>

#include "ncdseq/results/assignments.hpp"

namespace ncdseq::results {
namespace {

enum Member { kNodes, kNames, kMerged, kDeleted, kMap };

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
  for (const database::Record& record : catalogue.records) {
    if (const auto taxid = tree.taxid_of(catalogue.labels.row(record.label_row)))
      map.print("{}\t{}\n", record.id, taxid);
  }
  for (TextOutput* out : {&nodes, &names, &map}) out->finish();
  for (const Member empty : {kMerged, kDeleted}) TextOutput(paths[empty]).finish();
}

}  // namespace ncdseq::results
