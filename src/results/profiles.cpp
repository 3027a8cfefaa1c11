#include "ncdseq/results/profiles.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "ncdseq/support/error.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::results {

Profile::Profile(std::string sample_name, const store::ResultReader& result, const std::string& column,
                 const analysis::Counting& counting)
    : sample(std::move(sample_name)), tree(result.catalogue().labels, column), by_bases(counting.by_bases) {
  const analysis::CallCounts counts = analysis::count_calls(result, counting);
  direct = tree.direct_counts(counts);
  total = counts.total;
  unclassified = total - std::reduce(direct.begin(), direct.end());
}

std::vector<std::string> sample_names(const std::vector<std::string>& paths) {
  const auto without_suffix = [](const std::string& path) {
    return on_one_line(path.ends_with(".h5") ? path.substr(0, path.size() - 3) : path);
  };
  std::map<std::string, std::size_t> uses;
  for (const auto& path : paths) ++uses[base_name(without_suffix(path))];
  std::vector<std::string> names;
  for (const auto& path : paths) {
    const std::string name = base_name(without_suffix(path));
    const std::string unique = uses[name] > 1 ? without_suffix(path) : name;
    if (std::ranges::count(names, unique) > 0) refuse("{}: it is given twice", path);
    names.push_back(unique);
  }
  return names;
}

void write_krona(const Profile& profile, TextOutput& out) {
  const TaxonTree& tree = profile.tree;
  // Krona cannot draw a file without lines.
  if (profile.unclassified > 0 || profile.total == 0) out.print("{}\tunclassified\n", profile.unclassified);
  for (std::size_t node = 0; node < tree.nodes().size(); ++node) {
    if (profile.direct[node] == 0) continue;
    out.print("{}", profile.direct[node]);
    for (const auto& rank : tree.ranks()) {
      if (const auto* ancestor = tree.ancestor_at(node, rank)) out.print("\t{}", ancestor->name);
    }
    out.write("\n");
  }
}

}  // namespace ncdseq::results
