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
  kNeighbourFeatureCount,
  // The rest are the posterior's, and describe the nearest species with the called label. Odds are logarithms.
  kCopyOdds = kNeighbourFeatureCount,  ///< What its copies are worth.
  kContextOdds,                        ///< And its context model, over random bases.
  kAligned,                            ///< The share of the query that aligns to it.
  kDivergence,                         ///< The substitutions that its gaps do not show to be errors.
  kWholeDivergence,                    ///< The same with what does not align.
  kPhasedDivergence,                   ///< Those that keep to one place in the codon.
  kNoise,                              ///< Its gaps.
  kHostOdds,                           ///< Of the hosts for which the call is wrong, against all references.
  kHostContextOdds,                    ///< The same against its context model alone.
  kKinHostOdds,                        ///< Of the hosts for which the call is right.
  kFeatureCount,
};

using Features = std::array<float, kFeatureCount>;

/// How many neighbours the features are read from, whatever k is.
inline constexpr std::uint32_t kFeatureNeighbours = 16;

struct Neighbour {
  float distance;
  const labels::TaxonId* row;
};

/// Reads the features of a query's calls from its pieces' neighbours.
class FeatureReader {
 public:
  /// Labels are counted by reference and by genome, or else by the `groups`.
  FeatureReader(const database::Catalogue& catalogue, const Grouping* groups);

  /// Where a near copy explains the query, a short list of neighbours holds all that resemble it.
  void start_query(std::span<const std::string> mates, std::uint64_t length, bool is_explained);
  /// They come nearest first.
  void add_piece(std::span<const Hit> hits);
  void add_piece(std::span<const Neighbour> neighbours);
  /// Whether the query is mostly a short repeat.
  [[nodiscard]] bool is_simple() const { return is_simple_; }
  [[nodiscard]] bool all_tie() const {
    return neighbours_.size() > 1 && neighbours_.front().distance == neighbours_.back().distance;
  }
  /// Those of the neighbours, but for the rule's margin.
  [[nodiscard]] Features read(std::size_t column, labels::TaxonId call) const;

 private:
  const database::Catalogue& catalogue_;
  std::vector<std::uint32_t> label_rows_;  // Of each reference, unless they outnumber the segments.
  std::vector<float> label_shares_;
  std::vector<float> label_breadths_;
  Features query_features_{};
  bool is_simple_ = false;
  bool is_explained_ = false;
  std::vector<Neighbour> neighbours_;
  std::vector<std::size_t> piece_ends_;
};

}  // namespace ncdseq::calls
