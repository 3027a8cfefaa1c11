#include "ncdseq/results/taxon_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "ncdseq/support/hash.hpp"

namespace ncdseq::results {
namespace {

// Above NCBI's taxids, and within the 32-bit signed integers of R.
constexpr std::uint64_t kFirstOwnTaxid = 100'000'000;
constexpr std::uint64_t kOwnTaxids = INT32_MAX - kFirstOwnTaxid;

Range choose_columns(const labels::Labels& labels, const std::string& typed) {
  if (typed.empty()) return {0, std::max<std::size_t>(labels.lineage_depth, 1)};
  const std::size_t column = labels.require_column(typed, "--rank");
  return {column < labels.lineage_depth ? 0 : column, column + 1};
}

}  // namespace

// Clashes are settled in the order of the full hashes, so the order of the references cannot matter.
std::vector<std::uint32_t> assign_taxids(const labels::Labels& labels) {
  std::vector<std::uint64_t> hashes;
  for (const labels::Taxon& taxon : labels.taxa) {
    const std::uint64_t above = taxon.parent == labels::kNone ? 0 : hashes[taxon.parent];
    hashes.push_back(hash_bytes(taxon.name, hash_bytes(labels.columns[taxon.column], above)));
  }
  std::vector<std::size_t> order(hashes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return std::pair(labels.taxa[i].taxid == 0, hashes[i]); });
  std::vector<std::uint32_t> taxids(hashes.size());
  std::unordered_set<std::uint32_t> used{0, 1};
  for (const std::size_t taxon : order) {
    taxids[taxon] = labels.taxa[taxon].taxid;
    for (Random random(hashes[taxon]); !used.insert(taxids[taxon]).second;)
      taxids[taxon] = kFirstOwnTaxid + random.below(kOwnTaxids);
  }
  return taxids;
}

TaxonTree::TaxonTree(const labels::Labels& labels, const std::string& column) : nodes_{{"root", "", 1, kRoot}} {
  const Range shown = choose_columns(labels, column);
  is_lineage_ = shown.begin < labels.lineage_depth;
  counted_columns_ = analysis::at_or_below(labels, shown.begin);
  ranks_.assign(labels.columns.begin() + shown.begin, labels.columns.begin() + shown.end);
  const auto taxids = assign_taxids(labels);
  node_of_taxon_.assign(labels.taxa.size(), kNoNode);
  for (std::size_t i = 0; i < labels.taxa.size(); ++i) {
    const labels::Taxon& taxon = labels.taxa[i];
    if (!counted_columns_.contains(taxon.column)) continue;
    const bool has_parent = taxon.parent != labels::kNone && node_of_taxon_[taxon.parent] != kNoNode;
    const std::size_t above = has_parent ? node_of_taxon_[taxon.parent] : kRoot;
    node_of_taxon_[i] = shown.contains(taxon.column) ? nodes_.size() : above;
    if (shown.contains(taxon.column)) nodes_.push_back({taxon.name, labels.columns[taxon.column], taxids[i], above});
  }
}

std::uint32_t TaxonTree::taxid_of(std::span<const labels::TaxonId> taxa) const {
  return taxid_of(analysis::deepest_call(taxa, counted_columns_));
}

std::uint32_t TaxonTree::taxid_of(labels::TaxonId taxon) const {
  return taxon == labels::kNone || node_of_taxon_[taxon] == kNoNode ? 0 : nodes_[node_of_taxon_[taxon]].taxid;
}

std::vector<std::string> TaxonTree::lineage_of(std::size_t node, std::span<const std::string> ranks) const {
  std::vector<std::string> names;
  for (const auto& rank : ranks) {
    const auto place = labels::rank_of(rank);
    std::string& name =
        names.emplace_back(place && is_lineage_ ? fmt::format("{}__", labels::kRanks[*place].prefix) : "");
    if (const Node* ancestor = ancestor_at(node, rank)) name += ancestor->name;
  }
  return names;
}

const TaxonTree::Node* TaxonTree::ancestor_at(std::size_t node, std::string_view rank) const {
  while (node != kRoot && nodes_[node].rank != rank) node = nodes_[node].parent;
  return node == kRoot ? nullptr : &nodes_[node];
}

std::vector<std::uint64_t> TaxonTree::direct_counts(const analysis::CallCounts& counts) const {
  std::vector<std::uint64_t> direct(nodes_.size());
  for (std::size_t taxon = 0; taxon < node_of_taxon_.size(); ++taxon) {
    if (node_of_taxon_[taxon] != kNoNode) direct[node_of_taxon_[taxon]] += counts.direct[taxon];
  }
  return direct;
}

std::vector<std::uint64_t> TaxonTree::clade_counts(std::vector<std::uint64_t> direct) const {
  for (std::size_t node = nodes_.size() - 1; node > kRoot; --node) direct[nodes_[node].parent] += direct[node];
  return direct;
}

}  // namespace ncdseq::results
