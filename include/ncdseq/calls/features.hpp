#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ncdseq/calls/evidence.hpp"
#include "ncdseq/database/catalogue.hpp"

namespace ncdseq::calls {

/// What is known about a call, short of the truth, that bears on whether it is right. Those taken from neighbours are
/// means over the query's pieces, unless they say otherwise.
enum Feature : std::size_t {
  kNearness,      ///< The distance of the nearest reference.
  kStandOut,      ///< How much nearer it is than the last of the list.
  kBestSupport,   ///< The same for the nearest reference with the called label, in the piece where that is most.
  kMargin,        ///< How much nearer that is than the nearest with another label.
  kAgreement,     ///< The share of the list with the called label; near places count for more.
  kRuleMargin,    ///< By how much the call won, in the rule's own terms.
  kLength,        ///< The logarithm of the query's length.
  kBaseEntropy,   ///< Of the query's bases: so much of its nearness is owed to its GC content alone.
  kLabelShare,    ///< The logarithm of the share of the references with the called label.
  kLabelBreadth,  ///< The logarithm of the number of its genomes.
  kFeatureCount,
};

using Features = std::array<float, kFeatureCount>;

/// How many neighbours the features are read from, whatever k is.
inline constexpr std::uint32_t kFeatureNeighbours = 16;

/// Reads the features of a query's calls from its pieces' neighbours.
class FeatureReader {
 public:
  explicit FeatureReader(const database::Catalogue& catalogue);

  void start_query(std::span<const std::string> mates);
  /// `hits` come nearest first.
  void add_piece(std::span<const Hit> hits);
  /// Whether the query is mostly a short repeat.
  [[nodiscard]] bool is_simple() const { return is_simple_; }
  [[nodiscard]] bool all_tie() const {
    return neighbours_.size() > 1 && neighbours_.front().distance == neighbours_.back().distance;
  }
  /// All but the rule's margin.
  [[nodiscard]] Features read(std::size_t column, labels::TaxonId call) const;

 private:
  struct Neighbour {
    float distance;
    const labels::TaxonId* row;
  };

  const database::Catalogue& catalogue_;
  std::vector<std::uint32_t> label_rows_;  // Of each reference, unless they outnumber the segments.
  std::vector<float> label_shares_;
  std::vector<float> label_breadths_;
  Features query_features_{};
  bool is_simple_ = false;
  std::vector<Neighbour> neighbours_;
  std::vector<std::size_t> piece_ends_;
};

}  // namespace ncdseq::calls
