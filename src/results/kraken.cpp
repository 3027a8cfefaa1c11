#include <algorithm>

#include "ncdseq/results/assignments.hpp"
#include "ncdseq/results/profiles.hpp"

namespace ncdseq::results {
namespace {

/// A rank's letter, or the letter of the nearest ancestor that has one with the steps down from it.
struct RankCode {
  char letter = 'R';
  std::size_t steps = 0;

  [[nodiscard]] RankCode below(std::string_view rank) const {
    const auto place = labels::rank_of(rank);
    const char own = place ? labels::kRanks[*place].letter : '\0';
    return own != 0 ? RankCode{own, 0} : RankCode{letter, steps + 1};
  }
  [[nodiscard]] std::string text() const { return letter + (steps > 0 ? std::to_string(steps) : ""); }
};

class ReportWriter {
 public:
  ReportWriter(const Profile& profile, TextOutput& out)
      : profile_(profile),
        nodes_(profile.tree.nodes()),
        clades_(profile.tree.clade_counts(profile.direct)),
        children_(nodes_.size()),
        out_(out) {
    for (std::size_t node = 1; node < nodes_.size(); ++node) {
      if (clades_[node] > 0) children_[nodes_[node].parent].push_back(node);
    }
  }

  void write() {
    const std::uint64_t unclassified = profile_.unclassified;
    // Viewers need two rows, even of an empty sample.
    if (unclassified > 0 || profile_.total == 0) write_row(unclassified, unclassified, "U", 0, "unclassified");
    write_clade(TaxonTree::kRoot, {}, "");
  }

 private:
  void write_row(std::uint64_t clade, std::uint64_t direct, std::string_view code, std::uint32_t taxid,
                 std::string_view name) {
    const double percent = profile_.total == 0 ? 0 : 100.0 * clade / profile_.total;
    out_.print("{:6.2f}\t{}\t{}\t{}\t{}\t{}\n", percent, clade, direct, code, taxid, name);
  }

  void write_clade(std::size_t node, RankCode code, const std::string& indent) {
    write_row(clades_[node], profile_.direct[node], code.text(), nodes_[node].taxid, indent + nodes_[node].name);
    std::ranges::sort(children_[node], [&](std::size_t a, std::size_t b) {
      return std::pair(clades_[b], nodes_[a].taxid) < std::pair(clades_[a], nodes_[b].taxid);
    });
    for (const std::size_t child : children_[node]) write_clade(child, code.below(nodes_[child].rank), indent + "  ");
  }

  const Profile& profile_;
  const std::vector<TaxonTree::Node>& nodes_;
  std::vector<std::uint64_t> clades_;
  std::vector<std::vector<std::size_t>> children_;
  TextOutput& out_;
};

}  // namespace

void write_kreport(const Profile& profile, TextOutput& out) { ReportWriter(profile, out).write(); }

void write_kraken(const store::ResultReader& result, const TaxonTree& tree, double min_confidence, TextOutput& out) {
  const std::size_t width = result.catalogue().labels.columns.size();
  result.for_each({.hits = false}, [&](calls::Rows& rows) {
    rows.withhold_below(min_confidence);
    for (std::size_t query = 0; query < rows.size(); ++query) {
      const std::uint32_t taxid = tree.taxid_of(std::span(rows.calls).subspan(query * width, width));
      out.print("{}\t{}\t{}\t{}", taxid == 0 ? 'U' : 'C', rows.ids[query], taxid, rows.lengths[2 * query]);
      if (const std::uint32_t mate = rows.lengths[2 * query + 1]; mate > 0) out.print("|{}", mate);
      out.print("\t{}:{}\n", taxid, taxid == 0 ? 0 : 1);
    }
  });
}

}  // namespace ncdseq::results
