#include "ncdseq/export/profiles.hpp"

#include <algorithm>

#include "ncdseq/support/error.hpp"

namespace ncdseq::exports {

Profile::Profile(std::string sample_name, const store::ResultReader& result, const std::string& column,
                 const metrics::Counting& counting)
    : sample(std::move(sample_name)), tree(result.catalogue().labels, column), by_bases(counting.by_bases) {
  const metrics::Abundances abundances = metrics::estimate_abundances(result, counting);
  direct = tree.direct_amounts(abundances);
  total = abundances.total;
}

std::vector<std::string> sample_names(const std::vector<std::string>& paths) {
  const auto without_suffix = [](std::string path) {
    std::ranges::replace_if(
        path, [](char letter) { return letter == '\t' || letter == '\n'; }, ' ');
    return path.ends_with(".h5") ? path.substr(0, path.size() - 3) : path;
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

std::string amount_text(double amount) {
  std::string text = fmt::format("{:.6f}", amount);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

void write_krona(const Profile& profile, TextOutput& out) {
  const TaxonTree& tree = profile.tree;
  // Krona cannot draw a file without lines.
  if (profile.direct[TaxonTree::kRoot] > 0 || profile.total == 0)
    out.print("{}\tunclassified\n", amount_text(profile.direct[TaxonTree::kRoot]));
  for (std::size_t node = 1; node < tree.nodes().size(); ++node) {
    if (profile.direct[node] == 0) continue;
    out.write(amount_text(profile.direct[node]));
    for (const auto& rank : tree.ranks()) {
      if (const auto* ancestor = tree.ancestor_at(node, rank)) out.print("\t{}", ancestor->name);
    }
    out.write("\n");
  }
}

}  // namespace ncdseq::exports
