#pragma once

#include <optional>

#include "ncdseq/calls/caller.hpp"
#include "ncdseq/calls/election.hpp"
#include "ncdseq/calls/posterior.hpp"

namespace ncdseq::calls {

/// Calls from distances, by a policy's rule.
class RuleCaller final : public Caller {
 public:
  /// Refuses a group that the catalogue lacks. The catalogue must outlive the caller. Only `posterior` needs the
  /// clades.
  RuleCaller(const database::Catalogue& catalogue, Policy policy, const Clades& clades = {});

  [[nodiscard]] std::unique_ptr<Caller> clone() const override { return std::make_unique<RuleCaller>(*this); }
  const Verdict& call(const Batch& batch, std::size_t query, std::size_t view, const Cells& cells) override;
  const Grouping* ask_for(EvidenceSpec& evidence_spec) const override;
  [[nodiscard]] RowShape shape() const override;
  std::vector<std::uint32_t> nest_in(const database::Catalogue& larger) override;

 private:
  void sort_hits(const Batch& batch, std::size_t query, std::size_t view);
  void align_hits(const Batch& batch, std::size_t query, std::size_t view);
  [[nodiscard]] double confidence_ceiling(std::uint64_t length, bool is_hosts) const;
  void call_by_votes();
  void call_by_posterior(const Batch& batch, std::size_t query, std::size_t view);
  void call_by_average(const Batch& batch, std::size_t query, std::size_t view, const Cells& cells);

  const database::Catalogue& catalogue_;
  Policy policy_;
  bool has_alignments_;
  std::shared_ptr<const Grouping> grouping_;
  std::optional<Posterior> posterior_;
  Range unsupported_columns_;
  std::vector<std::uint64_t> own_numbers_;  // Of a larger sample's references.
  Election election_;
  FeatureReader feature_reader_;
  Verdict verdict_;
  std::vector<double> rule_margins_;
  std::vector<Hit> piece_hits_;
  std::vector<Hit> voting_hits_;
  std::vector<Voter> voters_;
  std::vector<Mean> group_means_;
};

}  // namespace ncdseq::calls
