#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ncdseq/analysis/call_counts.hpp"

namespace ncdseq::results {

/// Labels as other tools know them: one tree under a root, with an integer id for each node.
class TaxonTree {
 public:
  struct Node {
    std::string name;
    std::string rank;  ///< Its label column; empty for the root.
    std::uint32_t taxid = 1;
    std::size_t parent = 0;
  };
  static constexpr std::size_t kRoot = 0;

  /// A rank as `column` ends the lineage there, and a column that stands alone takes the lineage's place.
  /// By default it is the whole lineage, or without one the first column.
  TaxonTree(const labels::Labels& labels, const std::string& column);

  /// Parents come before their children.
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<std::string>& ranks() const { return ranks_; }
  [[nodiscard]] bool is_lineage() const { return is_lineage_; }

  /// The taxid of the lowest node among one query's calls or one reference's labels, or 0 if there are none.
  /// A lineage that starts below the tree's last rank is at the root.
  [[nodiscard]] std::uint32_t taxid_of(std::span<const labels::TaxonId> taxa) const;
  /// The same for one taxon.
  [[nodiscard]] std::uint32_t taxid_of(labels::TaxonId taxon) const;
  /// The root for a taxon that is not in the tree.
  [[nodiscard]] std::size_t node_of(labels::TaxonId taxon) const {
    return taxid_of(taxon) == 0 ? kRoot : node_of_taxon_[taxon];
  }
  /// The node's name at each of `ranks`, with a prefix as GTDB and QIIME write it, which also marks a gap.
  [[nodiscard]] std::vector<std::string> lineage_of(std::size_t node, std::span<const std::string> ranks) const;
  /// The node's ancestor, or itself, at `rank`; null where the lineage has a gap.
  [[nodiscard]] const Node* ancestor_at(std::size_t node, std::string_view rank) const;

  /// By node: the calls that end there. What is unclassified is at no node.
  [[nodiscard]] std::vector<std::uint64_t> direct_counts(const analysis::CallCounts& counts) const;
  /// Adds each node's children to it. The root then holds all that is classified.
  [[nodiscard]] std::vector<std::uint64_t> clade_counts(std::vector<std::uint64_t> direct) const;

 private:
  static constexpr std::size_t kNoNode = SIZE_MAX;

  bool is_lineage_;
  Range counted_columns_;  ///< The whole lineage, or the one column that stands alone.
  std::vector<std::string> ranks_;
  std::vector<Node> nodes_;
  /// By TaxonId: its node, the node above it where the tree ends early, or kNoNode in a column that is not counted.
  std::vector<std::size_t> node_of_taxon_;
};

/// By TaxonId: its NCBI taxid, or else a hash of its lineage.
std::vector<std::uint32_t> assign_taxids(const labels::Labels& labels);

}  // namespace ncdseq::results
