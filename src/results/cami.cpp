// The profiling and binning formats of the bioboxes RFC, version 0.10.0.

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "ncdseq/results/assignments.hpp"
#include "ncdseq/results/profiles.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::results {
namespace {

constexpr std::string_view kVersion = "0.10.0";

std::string sample_id(std::string name) {
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.'; }, '_');
  return name;
}

/// OPAL takes a path's slots by their places, so a lineage always has CAMI's ranks.
std::vector<std::string> ranks_of(const TaxonTree& tree) {
  if (!tree.is_lineage()) return tree.ranks();
  return {"superkingdom", "phylum", "class", "order", "family", "genus", "species", "strain"};
}

void write_taxon(const TaxonTree& tree, std::size_t node, std::span<const std::string> ranks, double percent,
                 TextOutput& out) {
  std::vector<std::string> taxids;
  std::vector<std::string> names;
  for (const auto& rank : ranks) {
    const auto* ancestor = tree.ancestor_at(node, rank);
    taxids.push_back(ancestor != nullptr ? std::to_string(ancestor->taxid) : "");
    std::ranges::replace(names.emplace_back(ancestor != nullptr ? ancestor->name : ""), '|', '_');
  }
  out.print("{}\t{}\t{}\t{}\t{:.6f}\n", taxids.back(), ranks.back(), fmt::join(taxids, "|"), fmt::join(names, "|"),
            percent);
}

void write_sample(const Profile& profile, const std::string& id, TextOutput& out) {
  const auto ranks = ranks_of(profile.tree);
  const auto clades = profile.tree.clade_counts(profile.direct);
  if (profile.unit == Profile::Unit::kGenomeCopies) {
    out.write("# Percentages are shares of the genome copies of what was found.\n");
  } else {
    out.print("# Percentages are shares of all {}, not genome copy abundances.\n",
              profile.unit == Profile::Unit::kBases ? "bases" : "sequences");
    out.print("# Of {}, {} are unclassified and {} are classified at the root (taxid 1).\n", profile.total,
              profile.unclassified, profile.direct[TaxonTree::kRoot]);
  }
  out.print("@SampleID:{}\n@Version:{}\n@Ranks:{}\n", id, kVersion, join(ranks, "|"));
  out.write("@@TAXID\tRANK\tTAXPATH\tTAXPATHSN\tPERCENTAGE\n");
  for (std::size_t depth = 1; depth <= ranks.size(); ++depth) {
    for (std::size_t node = 1; node < clades.size(); ++node) {
      if (clades[node] == 0 || profile.tree.nodes()[node].rank != ranks[depth - 1]) continue;
      // Rounded down, so that children never add up to more than their parent.
      const double percent = std::floor(clades[node] * 1e8 / profile.total) / 1e6;
      write_taxon(profile.tree, node, std::span(ranks).first(depth), percent, out);
    }
  }
}

}  // namespace

void write_cami_profile(std::span<const Profile> profiles, TextOutput& out) {
  std::set<std::string> ids;
  for (const Profile& profile : profiles) {
    if (ranks_of(profile.tree) != ranks_of(profiles[0].tree))
      refuse("{} and {} have different label columns, and cannot share a profile", profiles[0].sample, profile.sample);
    std::string id = sample_id(profile.sample);
    while (!ids.insert(id).second) id += '_';
    if (ids.size() > 1) out.write("\n");
    write_sample(profile, id, out);
  }
}

void write_cami_binning(const store::ResultReader& result, const TaxonTree& tree, double min_confidence,
                        const std::string& sample, TextOutput& out) {
  const std::size_t width = result.catalogue().labels.columns.size();
  out.print("@Version:{}\n@SampleID:{}\n@@SEQUENCEID\tTAXID\n", kVersion, sample_id(sample));
  Examples misread;
  result.for_each({.hits = false}, [&](calls::Rows& rows) {
    rows.withhold_below(min_confidence);
    for (std::size_t query = 0; query < rows.size(); ++query) {
      const std::uint32_t taxid = tree.taxid_of(std::span(rows.calls).subspan(query * width, width));
      if (taxid == 0) continue;
      const std::string& id = rows.ids[query];
      out.print("{}\t{}\n", id, taxid);
      if (id.starts_with('@') || id.contains('#')) misread.add(id);
    }
  });
  if (misread.count() > 0) {
    log::warning("{} ids hold '#' or start with '@', which readers of this format take for a comment or a header: {}",
                 with_commas(misread.count()), misread.list());
  }
}

}  // namespace ncdseq::results
