#include "ncdseq/export/taxon_tree.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "ncdseq/support/hash.hpp"

namespace ncdseq::exports {
namespace {

// Above NCBI's taxids, and within the 32-bit signed integers of R.
constexpr std::uint64_t kFirstOwnTaxid = 100'000'000;
constexpr std::uint64_t kOwnTaxids = INT32_MAX - kFirstOwnTaxid;

Range choose_columns(const labels::Labels& labels, const std::string& typed) {
  if (typed.empty()) return {0, std::max<std::size_t>(labels.lineage_depth, 1)};
  const std::size_t column = labels.require_column(typed, "--rank");
  return {column < labels.lineage_depth ? 0 : column, column + 1};
}

/// A taxon keeps its NCBI taxid, and otherwise takes a hash of its lineage. Clashes are settled in the order of the
/// full hashes, so the order of the references cannot matter.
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

}  // namespace

TaxonTree::TaxonTree(const labels::Labels& labels, const std::string& column)
    : columns_(choose_columns(labels, column)),
      ranks_(labels.columns.begin() + columns_.begin, labels.columns.begin() + columns_.end),
      nodes_{{"root", "", 1, kRoot}} {
  const auto taxids = assign_taxids(labels);
  for (std::size_t i = 0; i < labels.taxa.size(); ++i) {
    const labels::Taxon& taxon = labels.taxa[i];
    const std::size_t above = taxon.parent == labels::kNone ? kRoot : node_of_taxon_[taxon.parent];
    const bool shown = columns_.contains(taxon.column);
    node_of_taxon_.push_back(shown ? nodes_.size() : above);
    if (shown) nodes_.push_back({taxon.name, labels.columns[taxon.column], taxids[i], above});
  }
}

std::uint32_t TaxonTree::taxid_of(std::span<const labels::TaxonId> taxa) const {
  const labels::TaxonId taxon = metrics::deepest_call(taxa, columns_);
  return taxon == labels::kNone ? 0 : nodes_[node_of_taxon_[taxon]].taxid;
}

const TaxonTree::Node* TaxonTree::ancestor_at(std::size_t node, std::string_view rank) const {
  while (node != kRoot && nodes_[node].rank != rank) node = nodes_[node].parent;
  return node == kRoot ? nullptr : &nodes_[node];
}

std::vector<double> TaxonTree::direct_amounts(const metrics::Abundances& abundances) const {
  // Fractional amounts that make up the whole leave a rounding error, which is not an unclassified part.
  constexpr double kRounding = 1e-13;
  std::vector<double> amounts(nodes_.size());
  for (std::size_t taxon = 0; taxon < node_of_taxon_.size(); ++taxon)
    amounts[node_of_taxon_[taxon]] += abundances.direct[taxon];
  const double rest = abundances.total - std::accumulate(amounts.begin() + 1, amounts.end(), 0.0);
  amounts[kRoot] = rest > kRounding * abundances.total ? rest : 0;
  return amounts;
}

}  // namespace ncdseq::exports
