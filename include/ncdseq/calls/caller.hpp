#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ncdseq/calls/batch.hpp"
#include "ncdseq/calls/features.hpp"
#include "ncdseq/calls/grouping.hpp"
#include "ncdseq/calls/rows.hpp"

namespace ncdseq::calls {

enum class Rule { kNearest, kVote, kAverage, kPosterior };
inline constexpr auto kRuleNames = std::to_array<std::string_view>({"nearest", "vote", "average", "posterior"});
Rule parse_rule(std::string_view name);
inline std::string name_of(Rule rule) { return std::string(kRuleNames[std::to_underlying(rule)]); }

inline constexpr std::uint32_t kMaxK = 100'000;

/// How neighbours become calls.
struct Policy {
  Rule rule = Rule::kNearest;
  std::uint32_t k = 5;
  std::string group_by;    ///< For `average`.
  bool all_ranks = false;  ///< Call below a balanced database's rank too.
  NCDSEQ_FIELDS(rule, k, group_by, all_ranks)

  bool operator==(const Policy&) const = default;
};

/// What the evidence says of one query.
struct Verdict {
  std::vector<Hit> hits;                 ///< At most k, nearest first.
  std::vector<HitAlignment> alignments;  ///< Of each hit, where the engine aligns.
  double distance = 0;                   ///< Of the nearest reference, or the winning group's mean.
  std::vector<labels::TaxonId> calls;
  std::vector<Features> features;  ///< Of each call, where the references have labels.
  /// Of each call. Lower where the query may come from no organism, or from several.
  std::vector<double> most_confidences;
  std::vector<float> top_shares;   ///< Under `posterior`, the share of the evidence that each top class has.
  std::vector<float> confidences;  ///< Only from a network. Other calls have theirs from calibration.
  std::vector<float> embedding;
};

/// Turns the evidence of queries into verdicts. Each thread has a `clone`.
class Caller {
 public:
  virtual ~Caller() = default;

  [[nodiscard]] virtual std::unique_ptr<Caller> clone() const = 0;
  /// Valid until the next call.
  virtual const Verdict& call(const Batch& batch, std::size_t query, std::size_t view, const Cells& cells) = 0;
  /// Adds what the evidence must hold for it. Returns the groups that it needs sums for, if any.
  virtual const Grouping* ask_for(EvidenceSpec& evidence_spec) const = 0;
  /// The dimensions of its verdicts.
  [[nodiscard]] virtual RowShape shape() const = 0;
  /// Calls from the evidence of `larger`, a sample that holds this one. Returns the view keys that hide the rest of it.
  virtual std::vector<std::uint32_t> nest_in(const database::Catalogue& /*larger*/) { return {}; }
};

/// What the evidence against `scored` must hold for all of `callers` to call from it.
EvidenceSpec evidence_spec_for(const database::Catalogue& scored, std::span<const std::unique_ptr<Caller>> callers);

}  // namespace ncdseq::calls
