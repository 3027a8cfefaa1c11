#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ncdseq/metrics/abundance.hpp"

namespace ncdseq::exports {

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
  [[nodiscard]] bool is_lineage() const { return labels::rank_of(ranks_[0]).has_value(); }

  /// The taxid of the lowest node among one query's calls or one reference's labels, or 0.
  [[nodiscard]] std::uint32_t taxid_of(std::span<const labels::TaxonId> taxa) const;
  /// The node's ancestor, or itself, at `rank`; null where the lineage has a gap.
  [[nodiscard]] const Node* ancestor_at(std::size_t node, std::string_view rank) const;

  /// By node: what is placed there and no deeper. The root's entry is what is unclassified.
  [[nodiscard]] std::vector<double> direct_amounts(const metrics::Abundances& abundances) const;

  /// Adds each node's children to it. The root then holds all that is classified.
  template <class Amount>
  [[nodiscard]] std::vector<Amount> clade_amounts(std::vector<Amount> direct) const {
    direct[kRoot] = 0;
    for (std::size_t node = nodes_.size() - 1; node > kRoot; --node) direct[nodes_[node].parent] += direct[node];
    return direct;
  }

 private:
  Range columns_;
  std::vector<std::string> ranks_;
  std::vector<Node> nodes_;
  /// By TaxonId: its node, the node above it where the lineage ends early, or else the root.
  std::vector<std::size_t> node_of_taxon_;
};

}  // namespace ncdseq::exports
