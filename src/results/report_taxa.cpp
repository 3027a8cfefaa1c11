// The species that were found, and the tree of all taxa.

#include <algorithm>

#include "ncdseq/support/text.hpp"
#include "results/report_parts.hpp"

namespace ncdseq::results {
namespace {

using analysis::Finding;

class TreeDrawer {
 public:
  TreeDrawer(const TaxonTree& tree, std::span<const std::uint64_t> direct, std::uint64_t total,
             const analysis::Findings* findings)
      : nodes_(tree.nodes()),
        direct_(direct),
        clades_(tree.clade_counts({direct.begin(), direct.end()})),
        total_(static_cast<double>(total)),
        has_findings_(findings != nullptr),
        children_(nodes_.size()) {
    std::vector<std::uint64_t> worth(direct.begin(), direct.end());
    if (findings != nullptr) {
      for (const auto* list : {&findings->found, &findings->partial}) {
        for (const Finding& finding : *list) {
          const std::size_t node = tree.node_of(finding.taxon);
          if (nodes_[node].name == finding.species) findings_[node] = &finding, ++worth[node];
        }
      }
    }
    worth = tree.clade_counts(worth);
    for (std::size_t node = 1; node < nodes_.size(); ++node) {
      if (worth[node] > 0) children_[nodes_[node].parent].push_back(node);
    }
    for (auto& children : children_)
      std::ranges::stable_sort(children, std::greater(), [&](std::size_t node) { return clades_[node]; });
    draw_children(TaxonTree::kRoot, 0);
  }

  Html rows;
  analysis::Table numbers{{"taxon", "rank", "taxid", "reads", "share", "reads_ending_here"}, {}};

 private:
  void draw_children(std::size_t parent, std::size_t depth) {
    constexpr double kLeastShareOpen = 0.02;
    for (const std::size_t node : children_[parent]) {
      const auto& [name, rank, taxid, above] = nodes_[node];
      const double share = static_cast<double>(clades_[node]) / total_;
      const Html title = children_[node].empty()
                             ? html("{}", name)
                             : html(R"(<button aria-expanded="{}">{}</button>)", share >= kLeastShareOpen, name);
      rows += html(R"(<tr style="--depth:{}"><td>{}</td><td>{}</td>{}{}{}{}</tr>)"
                   "\n",
                   depth, title, rank, figure(with_commas(clades_[node])), figure(percent(share)),
                   figure(with_commas(direct_[node])), evidence_of(node));
      numbers.rows.push_back({name, rank, std::uint64_t{taxid}, clades_[node], share, direct_[node]});
      draw_children(node, depth + 1);
    }
  }

  static Html figure(const std::string& text) { return html(R"(<td class="number">{}</td>)", text); }

  [[nodiscard]] Html evidence_of(std::size_t node) const {
    if (!has_findings_) return {};
    if (!findings_.contains(node)) return html(R"(<td colspan="4"></td>)");
    const Finding& finding = *findings_.at(node);
    return html("<td>{}</td>", name_of(finding.status)) + figure(percent(finding.breadth)) +
           figure(analysis::as_text(finding.evenness, 2)) + figure(percent(finding.identity));
  }

  const std::vector<TaxonTree::Node>& nodes_;
  std::span<const std::uint64_t> direct_;
  std::vector<std::uint64_t> clades_;
  double total_;
  bool has_findings_;
  std::map<std::size_t, const Finding*> findings_;
  std::vector<std::vector<std::size_t>> children_;
};

}  // namespace

Html tree_card(const TaxonTree& tree, std::span<const std::uint64_t> direct, std::uint64_t total,
               const analysis::Findings* findings, double min_confidence) {
  const TreeDrawer drawn(tree, direct, total, findings);
  const std::string title = tree.is_lineage() ? "All taxa" : "All of " + tree.ranks()[0];
  std::string caption =
      fmt::format("Each with the reads that are called to it or below it, at a confidence of {:g}.", min_confidence);
  Html header = html(
      R"(<th>name</th><th>rank</th><th class="number">reads</th><th class="number">share</th><th class="number">ending here</th>)");
  if (findings != nullptr) {
    caption += " Calls alone do not show that a species is there: its status does.";
    header += html(
        R"(<th>status</th><th class="number">breadth</th><th class="number">evenness</th><th class="number">identity</th>)");
  }
  return card(
      title, caption,
      html(
          R"(<div class="tree"><div class="tools"><input type="search" placeholder="Find a name" aria-label="Find a name">{}</div>)"
          R"(<div class="scroll"><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div></div>)",
          download(title, drawn.numbers), header, drawn.rows));
}

Html findings_cards(const analysis::Findings& findings) {
  analysis::Table numbers{{"species", "status", "reads", "sequence_share", "abundance", "breadth", "identity"}, {}};
  analysis::Table shown = numbers;
  for (const Finding& each : findings.found) {
    const double share = findings.share_of(each.reads);
    numbers.rows.push_back(
        {each.species, name_of(each.status), each.reads, share, each.abundance, each.breadth, each.identity});
    shown.rows.push_back({each.species, name_of(each.status), each.reads, percent(share), percent(each.abundance),
                          percent(each.breadth), percent(each.identity)});
  }
  const std::string caption = fmt::format(
      "A relative is an organism that the references lack, under the name of the nearest that they have. Abundance is "
      "of "
      "genome copies. None of these explains {} of the reads ({}).",
      percent(findings.share_of(findings.unexplained)), with_commas(findings.unexplained));
  return cards(card("Species found", caption,
                    table(shown) + html(R"(<div class="tools">{}</div>)", download("species", numbers))));
}

}  // namespace ncdseq::results
