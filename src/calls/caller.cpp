#include "ncdseq/calls/caller.hpp"

#include "ncdseq/support/text.hpp"

namespace ncdseq::calls {

Rule parse_rule(std::string_view name) { return static_cast<Rule>(choose("--rule", name, kRuleNames)); }

EvidenceSpec evidence_spec_for(const database::Catalogue& scored, std::span<const std::unique_ptr<Caller>> callers) {
  EvidenceSpec evidence_spec{.k = 0};
  std::vector<const Grouping*> groupings;
  for (const auto& caller : callers) {
    if (const Grouping* grouping = caller->ask_for(evidence_spec)) groupings.push_back(grouping);
  }
  evidence_spec.k = std::min<std::uint64_t>(evidence_spec.k, scored.reference_count());
  evidence_spec.cells = Cells(scored, groupings);
  return evidence_spec;
}

}  // namespace ncdseq::calls
