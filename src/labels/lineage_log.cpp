#include "ncdseq/labels/lineage_log.hpp"

#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::labels {

void LineageLog::add(const Lineage& lineage) {
  if (lineage.inferred) {
    ++inferred_;
    if (lineage.ranks.size() > fullest_inferred_.size()) fullest_inferred_ = lineage.ranks;
  }
  for (const auto& name : lineage.left_out) {
    if (names_left_out_.insert(name).second) left_out_.add(fmt::format("'{:.80}'", name));
  }
}

void LineageLog::report(std::string_view source) const {
  if (inferred_ > 0) {
    std::vector<std::string> example;
    for (const Rank& rank : kRanks) {
      const auto label = fullest_inferred_.find(std::string(rank.name));
      if (label != fullest_inferred_.end()) example.push_back(fmt::format("{} {:.80}", rank.name, label->second.name));
    }
    log::note("{}: {} lineages state no ranks, so their names are ranked by place and suffix, as in: {}", source,
              with_commas(inferred_), join(example, ", "));
  }
  if (left_out_.count() > 0) {
    log::warning(
        "{}: {} names are left out of the lineages, since their rank is not known or is not one of ncdseq's: {}. "
        "Prefixes such as p__, or taxids with --taxonomy, state the ranks",
        source, with_commas(left_out_.count()), left_out_.list());
  }
}

}  // namespace ncdseq::labels
