#pragma once

#include <string>
#include <unordered_set>

#include "ncdseq/labels/lineage.hpp"
#include "ncdseq/support/error.hpp"

namespace ncdseq::labels {

/// Sums up what was inferred and what was left out in the lineages of one source, so that each takes one message.
class LineageLog {
 public:
  void add(const Lineage& lineage);
  void report(std::string_view source) const;

 private:
  std::size_t inferred_ = 0;
  Annotation fullest_inferred_;
  std::unordered_set<std::string> names_left_out_;
  Examples left_out_;
};

}  // namespace ncdseq::labels
